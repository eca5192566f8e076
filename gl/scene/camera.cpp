#include "gl/scene/camera.hpp"

#include <algorithm>
#include <array>
#include <glm/gtc/quaternion.hpp>

namespace vxs::gl {

glm::dvec3 ViewAxes::towardsViewer() const { return glm::cross(right, up); }

glm::dvec2 ViewAxes::project(const glm::dvec3& vector) const {
  return {glm::dot(vector, right), glm::dot(vector, up)};
}

ViewAxes ViewAxes::rotated(const glm::dvec3& axis, double radians) const {
  const glm::dquat turn = glm::angleAxis(radians, axis);
  // The axes are orthonormalised again, as rounding errors would accumulate over a long drag.
  const glm::dvec3 newRight = glm::normalize(turn * right);
  const glm::dvec3 newUp = turn * up;
  return {newRight, glm::normalize(newUp - newRight * glm::dot(newUp, newRight))};
}

ViewAxes axesFrom(Side side) {
  constexpr glm::dvec3 kLeft{1, 0, 0};
  constexpr glm::dvec3 kPosterior{0, 1, 0};
  constexpr glm::dvec3 kSuperior{0, 0, 1};
  const std::array<ViewAxes, 6> bySide{{{kLeft, kSuperior},
                                        {-kLeft, kSuperior},
                                        {kPosterior, kSuperior},
                                        {-kPosterior, kSuperior},
                                        {-kLeft, -kPosterior},
                                        {kLeft, -kPosterior}}};
  return bySide.at(static_cast<std::size_t>(side));
}

Camera Camera::framing(const Grid& grid, Side side, Projection projection) {
  Camera camera{.axes = axesFrom(side), .projection = projection};
  camera.frame(grid);
  return camera;
}

void Camera::frame(const Grid& grid) {
  target = grid.centre();
  radius = std::max(grid.extentAlong(axes.right), grid.extentAlong(axes.up)) / 2;
  // Perspective enlarges the volume's near face, so leave room for it.
  if (projection == Projection::Perspective)
    radius += tanHalfFov * grid.extentAlong(axes.towardsViewer()) / 2;
}

void Camera::frame(std::span<const glm::dvec3> points, glm::ivec2 size) {
  const auto middleOf = [&](const auto& placeOf) {
    glm::dvec3 low(HUGE_VAL);
    glm::dvec3 high(-HUGE_VAL);
    for (const glm::dvec3& point : points) {
      low = glm::min(low, placeOf(point));
      high = glm::max(high, placeOf(point));
    }
    return (low + high) / 2.0;
  };
  const glm::dmat3 basis(axes.right, axes.up, axes.towardsViewer());
  target = basis * middleOf([&](const glm::dvec3& point) { return point * basis; });
  radius = radiusToShow(points, size);
  // Perspective enlarges what is near, which moves the middle of the outline.
  for (int round = 0; round < 2 && projection == Projection::Perspective; ++round) {
    target += basis * middleOf([&](const glm::dvec3& point) {
                const glm::dvec3 own = (point - target) * basis;
                return glm::dvec3(glm::dvec2(own) * distance() / (distance() - own.z), 0);
              });
    radius = radiusToShow(points, size);
  }
}

double Camera::radiusToShow(std::span<const glm::dvec3> points, glm::ivec2 size) const {
  // The margin leaves room for the orientation letters.
  constexpr double kFilled = 0.88;
  const glm::dvec2 room =
      kFilled * glm::dvec2(size) / static_cast<double>(std::min(size.x, size.y));
  double needed = 0;
  for (const glm::dvec3& point : points) {
    const glm::dvec2 across = glm::abs(axes.project(point - target)) / room;
    const double nearer = projection == Projection::Perspective
                              ? tanHalfFov * glm::dot(point - target, axes.towardsViewer())
                              : 0;
    needed = std::max(needed, 1.001 * std::max({across.x, across.y, 0.01 * nearer}) + nearer);
  }
  return needed > 0 ? needed : radius;
}

double Camera::distance() const { return radius / tanHalfFov; }

glm::dvec3 Camera::eye() const { return target + axes.towardsViewer() * distance(); }

Camera::Ray Camera::rayThrough(glm::dvec2 pixel, glm::ivec2 size) const {
  const glm::dvec2 mm = (2.0 * pixel - glm::dvec2(size)) * (mmPerPixel(size) / 2);
  const glm::dvec3 through = target + axes.right * mm.x + axes.up * mm.y;
  return {through, projection == Projection::Perspective ? glm::normalize(through - eye())
                                                         : -axes.towardsViewer()};
}

std::optional<glm::dvec2> Camera::pixelOf(const glm::dvec3& point, glm::ivec2 size) const {
  glm::dvec2 mm = axes.project(point - target);
  if (projection == Projection::Perspective) {
    const double depth = glm::dot(eye() - point, axes.towardsViewer());
    if (depth <= 0) return std::nullopt;
    mm *= distance() / depth;
  }
  return (mm * (std::min(size.x, size.y) / radius) + glm::dvec2(size)) / 2.0;
}

void Camera::turn(double rightRadians, double upRadians) {
  axes = axes.rotated(axes.up, rightRadians);
  axes = axes.rotated(axes.right, -upRadians);
}

void Camera::fly(double forwards) { target -= axes.towardsViewer() * (forwards * radius); }

void Camera::orbit(glm::dvec2 movement) {
  constexpr double kRadiansPerUnit = 1.6;
  turn(-movement.x * kRadiansPerUnit, -movement.y * kRadiansPerUnit);
}

void Camera::pan(glm::dvec2 movement) {
  target -= (axes.right * movement.x + axes.up * movement.y) * radius;
}

void Camera::zoom(double factor, const Grid& grid) {
  radius = std::clamp(radius / factor, grid.finestSpacing(), 10 * glm::length(grid.extent()));
}

Camera onTurntable(const Camera& first, int frame, int frames) {
  constexpr double kSteepest = 0.98;
  const bool upright = std::abs(first.axes.towardsViewer().z) < kSteepest;
  Camera camera = first;
  camera.axes = first.axes.rotated(upright ? glm::dvec3(0, 0, 1) : first.axes.up,
                                   glm::radians(360.0) * frame / frames);
  return camera;
}

Camera initialCamera(const Grid& grid, Projection projection) {
  // Look slightly from the side and above, and avoid seeing a flat volume edge-on.
  const glm::dvec3 extent(grid.extentAlong({1, 0, 0}), grid.extentAlong({0, 1, 0}),
                          grid.extentAlong({0, 0, 1}));
  const bool narrow = 3 * extent.x < extent.y;
  const bool flat = 3 * extent.z < extent.x;
  Camera camera = Camera::framing(grid, narrow ? Side::Left : Side::Anterior, projection);
  camera.turn(glm::radians(narrow ? -30.0 : 30.0), glm::radians(flat ? 50.0 : 8.0));
  // Zoom in slightly, as the corners of a volume are usually empty.
  camera.zoom(flat ? 1 : 1.15, grid);
  return camera;
}

}  // namespace vxs::gl
