#include "gl/scene/slice_camera.hpp"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>

namespace vxs::gl {
namespace {

/// The slices of a view, spread evenly about the volume's centre.
struct Stack {
  Stack(const SliceCamera& camera, const Grid& grid)
      : normal(camera.axes().towardsViewer() * (camera.plane == Plane::Coronal ? 1.0 : -1.0)),
        centre(grid.centre()),
        gap(grid.spacingAlong(normal)),
        count(std::max(static_cast<int>(std::lround(grid.extentAlong(normal) / gap)), 1)) {}

  /// The fractional index of the slice through `position`.
  double place(const glm::dvec3& position) const {
    return glm::dot(position - centre, normal) / gap + (count - 1) / 2.0;
  }

  glm::dvec3 normal;
  glm::dvec3 centre;
  double gap;
  int count;
};

}  // namespace

glm::dvec3 SliceGeometry::position(glm::dvec2 pixel) const {
  const glm::dvec2 mm = (pixel - glm::dvec2(size) / 2.0) * mmPerPixel;
  return centre + axes.right * mm.x + axes.up * mm.y;
}

glm::dvec2 SliceGeometry::pixel(const glm::dvec3& position) const {
  return axes.project(position - centre) / mmPerPixel + glm::dvec2(size) / 2.0;
}

ViewAxes SliceCamera::axes() const {
  constexpr std::array kSeenFrom{Side::Inferior, Side::Anterior, Side::Left};
  return obliqueAxes.value_or(axesFrom(kSeenFrom.at(static_cast<std::size_t>(plane))));
}

void SliceCamera::alignTo(const Grid& grid) {
  // All three planes use the same best permutation of the grid's axes, so they stay orthogonal.
  std::array<int, 3> order{0, 1, 2};
  glm::dmat3 nearest(1);
  double bestFit = 0;
  do {
    glm::dmat3 turn;
    double fit = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const glm::dvec3 along = grid.direction[order.at(axis)];
      turn[axis] = along[axis] < 0 ? -along : along;
      fit += turn[axis][axis];
    }
    if (fit > bestFit) {
      bestFit = fit;
      nearest = turn;
    }
  } while (std::ranges::next_permutation(order).found);
  const ViewAxes patient = SliceCamera{plane}.axes();
  obliqueAxes = {nearest * patient.right, nearest * patient.up};
}

SliceGeometry SliceCamera::geometry(const Grid& grid, const glm::dvec3& cursor,
                                    glm::ivec2 size) const {
  const ViewAxes view = axes();
  const glm::dvec3 normal = view.towardsViewer();
  const glm::dvec3 centre = grid.centre() + view.right * shift.x + view.up * shift.y +
                            normal * glm::dot(cursor - grid.centre(), normal);
  const double fitting =
      std::max(grid.extentAlong(view.right) / size.x, grid.extentAlong(view.up) / size.y);
  return {view, centre, fitting / zoom, size};
}

int SliceCamera::sliceCount(const Grid& grid) const { return Stack(*this, grid).count; }

int SliceCamera::sliceAt(const Grid& grid, const glm::dvec3& cursor) const {
  const Stack stack(*this, grid);
  return clampIndex(static_cast<int>(std::lround(stack.place(cursor))), stack.count);
}

glm::dvec3 SliceCamera::onSlice(const Grid& grid, const glm::dvec3& cursor, double slice) const {
  const Stack stack(*this, grid);
  return cursor + stack.normal * (stack.gap * (slice - stack.place(cursor)));
}

glm::dvec3 SliceCamera::stepped(const Grid& grid, const glm::dvec3& cursor, int slices) const {
  const int wanted = clampIndex(sliceAt(grid, cursor) + slices, sliceCount(grid));
  return clampToVolume(grid, onSlice(grid, cursor, wanted));
}

glm::dvec3 middleVoxel(const Grid& grid) {
  return grid.position(glm::floor(toVector(grid.size) / 2.0));
}

glm::dvec3 clampToVolume(const Grid& grid, const glm::dvec3& position) {
  return grid.position(glm::clamp(grid.index(position), glm::dvec3(0), toVector(grid.size) - 1.0));
}

}  // namespace vxs::gl
