#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

// Convex hulls, and the diameters that they give.
namespace vxs {

/// The corners of the hull of `points`, anticlockwise.
std::vector<glm::dvec2> convexPolygon(std::vector<glm::dvec2> points);

struct ConvexPolyhedron {
  std::vector<glm::dvec3> corners;
  double volume = 0;
};
/// `points` must not lie in one plane.
ConvexPolyhedron convexPolyhedron(std::vector<glm::dvec3> points);

/// The two of `points` that lie farthest apart. There must be at least one.
template <typename Point>
std::array<Point, 2> farthestPair(const std::vector<Point>& points);

/// The longest chord of a convex polygon that is perpendicular to the unit vector `axis`.
double longestChordAcross(const std::vector<glm::dvec2>& polygon, const glm::dvec2& axis);

}  // namespace vxs
