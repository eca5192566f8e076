#include "volume/analysis/curve.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "volume/core/error.hpp"

namespace vxs {
namespace {

/// The second derivatives at the knots of a natural spline, by the Thomas algorithm.
std::vector<glm::dvec3> secondDerivatives(const std::vector<glm::dvec3>& points,
                                          const std::vector<double>& chords) {
  std::vector second(points.size(), glm::dvec3(0));
  std::vector<double> upper(points.size());
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const glm::dvec3 bend =
        (points[i + 1] - points[i]) / chords[i] - (points[i] - points[i - 1]) / chords[i - 1];
    const double pivot = 2 * (chords[i - 1] + chords[i]) - chords[i - 1] * upper[i - 1];
    upper[i] = chords[i] / pivot;
    second[i] = (6.0 * bend - chords[i - 1] * second[i - 1]) / pivot;
  }
  for (std::size_t i = points.size() - 2; i > 0; --i) second[i] -= upper[i] * second[i + 1];
  return second;
}

/// Completes a frame from a `binormal` that need only be near the plane across `tangent`.
Curve::Frame frameFrom(const glm::dvec3& position, const glm::dvec3& tangent,
                       const glm::dvec3& binormal) {
  glm::dvec3 normal = glm::cross(binormal, tangent);
  if (glm::length(normal) < 1e-6)
    normal =
        glm::cross(std::abs(tangent.y) < 0.9 ? glm::dvec3(0, 1, 0) : glm::dvec3(1, 0, 0), tangent);
  normal = glm::normalize(normal);
  return {position, tangent, normal, glm::cross(tangent, normal)};
}

/// `vector` as a unit vector or, where a curve turns straight back and it vanishes, `fallback`.
glm::dvec3 directionOf(const glm::dvec3& vector, const glm::dvec3& fallback) {
  return glm::length(vector) > 1e-9 ? glm::normalize(vector) : fallback;
}

}  // namespace

Curve::Curve(std::vector<glm::dvec3> points, const glm::dvec3& viewNormal) {
  const auto repeats = std::ranges::unique(
      points, [](const auto& a, const auto& b) { return glm::distance(a, b) < 1e-12; });
  points.erase(repeats.begin(), repeats.end());
  if (points.size() < 2) throw UsageError("a curve needs two different points");
  std::vector<double> chords;
  for (std::size_t i = 0; i + 1 < points.size(); ++i)
    chords.push_back(glm::distance(points[i], points[i + 1]));
  const std::vector<glm::dvec3> second = secondDerivatives(points, chords);

  // With 64 chords a span, their sum is within 0.01% of the length of a half circle.
  constexpr int kSteps = 64;
  Frame last = frameFrom(points[0], glm::normalize(points[1] - points[0]), viewNormal);
  last.binormal = viewNormal;
  double distance = 0;
  for (std::size_t i = 0; i < chords.size(); ++i) {
    for (int step = i == 0 ? 0 : 1; step <= kSteps; ++step) {
      const double b = static_cast<double>(step) / kSteps;
      const double a = 1 - b;
      const double h = chords[i];
      const glm::dvec3 position =
          a * points[i] + b * points[i + 1] +
          ((a * a - 1) * a * second[i] + (b * b - 1) * b * second[i + 1]) * (h * h / 6);
      const glm::dvec3 velocity =
          (points[i + 1] - points[i]) / h +
          ((1 - 3 * a * a) * second[i] + (3 * b * b - 1) * second[i + 1]) * (h / 6);
      distance += glm::distance(last.position, position);
      last = frameFrom(position, directionOf(velocity, last.tangent), last.binormal);
      frames_.push_back(last);
      distances_.push_back(distance);
    }
  }
}

Curve::Frame Curve::at(double distance) const {
  const auto after = static_cast<std::size_t>(
      std::upper_bound(distances_.begin() + 1, distances_.end() - 1, distance) -
      distances_.begin());
  const double span = distances_[after] - distances_[after - 1];
  const double share =
      span > 0 ? std::clamp((distance - distances_[after - 1]) / span, 0.0, 1.0) : 0;
  const Frame& from = frames_[after - 1];
  const Frame& to = frames_[after];
  return frameFrom(glm::mix(from.position, to.position, share),
                   directionOf(glm::mix(from.tangent, to.tangent, share), from.tangent),
                   glm::mix(from.binormal, to.binormal, share));
}

}  // namespace vxs
