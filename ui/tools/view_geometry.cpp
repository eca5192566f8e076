#include "ui/tools/view_geometry.hpp"

#include "ui/views/slice_view.hpp"
#include "ui/views/volume_view.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vxs::ui {
namespace {

/// The perspective magnification at `height` in front of the reference plane.
double magnification(const ViewGeometry& view, double height) {
  if (!view.eye) return 1;
  const double distance = view.heightOf(*view.eye);
  constexpr double kNearest = 0.01;  // keeps points behind the eye from being mirrored
  return distance / std::max(distance - height, kNearest * distance);
}

}  // namespace

ViewGeometry ViewGeometry::of(const View& view) {
  const QPointF middle = QRectF(view.pane()).center();
  if (const auto* slice = qobject_cast<const SliceView*>(&view)) {
    const gl::SliceGeometry picture = slice->sliceGeometry();
    return {&view,
            true,
            picture.axes.right,
            picture.axes.up,
            picture.position(view.pixelAt(middle)),
            middle,
            picture.mmPerPixel * view.pixelScale(),
            std::nullopt};
  }
  const gl::Camera& camera = dynamic_cast<const VolumeView&>(view).camera();
  std::optional<glm::dvec3> eye;
  if (camera.projection == gl::Projection::Perspective)
    eye = camera.target + camera.axes.towardsViewer() * camera.distance();
  return {&view,
          false,
          camera.axes.right,
          camera.axes.up,
          camera.target,
          middle,
          camera.radius / std::min(middle.x(), middle.y()),
          eye};
}

glm::dvec3 ViewGeometry::towardsViewer() const { return glm::cross(right, up); }

double ViewGeometry::heightOf(const glm::dvec3& point) const {
  return glm::dot(point - centre, towardsViewer());
}

glm::dvec3 ViewGeometry::viewRayTo(const glm::dvec3& point) const {
  return eye ? glm::normalize(point - *eye) : -towardsViewer();
}

glm::dvec3 ViewGeometry::position(const QPointF& pixel, double height) const {
  const QPointF mm = (pixel - middle) * mmPerPixel / magnification(*this, height);
  return centre + right * mm.x() - up * mm.y() + towardsViewer() * height;
}

QPointF ViewGeometry::pixel(const glm::dvec3& point) const {
  const QPointF mm(glm::dot(point - centre, right), -glm::dot(point - centre, up));
  return middle + mm * magnification(*this, heightOf(point)) / mmPerPixel;
}

bool ViewGeometry::shows(const glm::dvec3& point, const Grid& grid) const {
  constexpr double kHalfVoxel = 0.51;  // slightly more than half, to allow for rounded points
  return !isSlice || std::abs(heightOf(point)) <= kHalfVoxel * grid.spacingAlong(towardsViewer());
}

glm::dvec3 ViewGeometry::snapToLayer(const glm::dvec3& point, const Grid& grid) const {
  glm::dvec3 index = grid.index(point);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(glm::dot(grid.direction[axis], towardsViewer())) > 1 - 1e-6)
      index[axis] = std::floor(index[axis] + 0.5);
  }
  return grid.position(index);
}

glm::dvec3 stepPoint(const glm::dvec3& position, const Grid& source) {
  return glm::round(source.index(position) * 100.0) / 100.0 + 0.0;  // adding 0.0 turns -0 into 0
}

}  // namespace vxs::ui
