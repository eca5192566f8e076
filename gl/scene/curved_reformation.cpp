#include "gl/scene/curved_reformation.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace vxs::gl {
namespace {

/// The axes whose right is the tangent, and whose up is the normal turned about it.
ViewAxes axesAlong(const Curve::Frame& frame, double degrees) {
  return ViewAxes{frame.tangent, frame.normal}.rotated(frame.tangent, glm::radians(degrees));
}

}  // namespace

SliceGeometry CurveCamera::crossSection(const Curve& line, glm::ivec2 size) const {
  const Curve::Frame frame = line.at(place * line.length());
  const ViewAxes along = axesAlong(frame, degrees);
  return {{along.towardsViewer(), along.up},
          frame.position,
          widthFor(line) / std::min(size.x, size.y),
          size};
}

StraightenedGeometry::StraightenedGeometry(const Curve& line, const CurveCamera& camera,
                                           glm::ivec2 pixels)
    : curve(line),
      degrees(camera.degrees),
      widthMm(camera.widthFor(line)),
      mmPerPixel(std::max(line.length() / pixels.x, widthMm / pixels.y)),
      size(pixels) {}

SliceGeometry StraightenedGeometry::tangentPlane(double x) const {
  const Curve::Frame frame = curve.at(distanceAt(x));
  return {axesAlong(frame, degrees), frame.position, mmPerPixel, {1, size.y}};
}

}  // namespace vxs::gl
