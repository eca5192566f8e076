#include "volume/analysis/convex_hulls.hpp"

#include <libqhull_r/qhull_ra.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <memory>
#include <string>
#include <tuple>

#include "volume/core/error.hpp"

namespace vxs {
namespace {

double crossOf(const glm::dvec2& a, const glm::dvec2& b) { return a.x * b.y - a.y * b.x; }

}  // namespace

// Andrew's monotone chain. It runs for each slice of each region, where Qhull's start would
// dominate.
std::vector<glm::dvec2> convexPolygon(std::vector<glm::dvec2> points) {
  if (points.size() < 3) return points;
  std::ranges::sort(points, {},
                    [](const glm::dvec2& point) { return std::pair(point.x, point.y); });
  std::vector<glm::dvec2> hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const glm::dvec2& point : points) {
      while (hull.size() >= start + 2 &&
             crossOf(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0)
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

ConvexPolyhedron convexPolyhedron(std::vector<glm::dvec3> points) {
  const auto release = [](qhT* state) {
    int leakedBlocks = 0;
    int leakedBytes = 0;
    qh_freeqhull(state, False);
    qh_memfreeshort(state, &leakedBlocks, &leakedBytes);
  };
  qhT state;
  qh_zero(&state, stderr);
  const std::unique_ptr<qhT, decltype(release)> hull(&state, release);
  std::string command = "qhull Pp";
  if (qh_new_qhull(&state, 3, static_cast<int>(points.size()), &points.front().x, False,
                   command.data(), nullptr, stderr) != 0)
    throw Error("Qhull could not find a convex hull.");
  qh_getarea(&state, state.facet_list);
  ConvexPolyhedron found{{}, state.totvol};
  for (const vertexT* vertex = state.vertex_list; vertex->next != nullptr; vertex = vertex->next)
    found.corners.push_back(points[qh_pointid(&state, vertex->point)]);
  return found;
}

template <typename Point>
std::array<Point, 2> farthestPair(const std::vector<Point>& points) {
  std::array<Point, 2> pair{points.front(), points.front()};
  double longest = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    for (const Point& other : std::span(points).first(i)) {
      if (const double squared = glm::dot(points[i] - other, points[i] - other); squared > longest)
        std::tie(longest, pair) = std::pair(squared, std::array{other, points[i]});
    }
  }
  return pair;
}

template std::array<glm::dvec2, 2> farthestPair(const std::vector<glm::dvec2>& points);
template std::array<glm::dvec3, 2> farthestPair(const std::vector<glm::dvec3>& points);

double longestChordAcross(const std::vector<glm::dvec2>& polygon, const glm::dvec2& axis) {
  // A chord's length is concave and piecewise linear along the axis, so the longest ends in a
  // corner.
  double longest = 0;
  for (const glm::dvec2& corner : polygon) {
    for (glm::dvec2 from = polygon.back(); const glm::dvec2& to : polygon) {
      const double before = glm::dot(from - corner, axis);
      const double after = glm::dot(to - corner, axis);
      if (before * after <= 0 && before != after) {
        const glm::dvec2 end = from + (to - from) * (before / (before - after));
        longest = std::max(longest, glm::distance(corner, end));
      }
      from = to;
    }
  }
  return longest;
}

}  // namespace vxs
