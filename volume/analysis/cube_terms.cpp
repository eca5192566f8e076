#include "volume/analysis/cube_terms.hpp"

#include <bit>
#include <glm/geometric.hpp>

#include "volume/analysis/mesh/marching_cubes.hpp"

namespace vxs {
namespace {

/// The corners on each side of a cube: -x, +x, -y, +y, -z and +z.
constexpr std::array<unsigned, 6> kSidesOfCube{0x55, 0xAA, 0x33, 0xCC, 0x0F, 0xF0};

/// The voxels meet in the cube's centre. That vertex counts whole, each edge from it a half, each
/// face a quarter and each voxel an eighth, with alternating signs.
int eighthsOfEuler(unsigned pattern) {
  int eighths = (pattern != 0 ? 8 : 0) - std::popcount(pattern);
  for (std::size_t side = 0; side < kSidesOfCube.size(); ++side) {
    const unsigned corners = pattern & kSidesOfCube.at(side);
    eighths -= corners != 0 ? 4 : 0;
    for (std::size_t other = side / 2 * 2 + 2; other < kSidesOfCube.size(); ++other)
      eighths += (corners & kSidesOfCube.at(other)) != 0 ? 2 : 0;
  }
  return eighths;
}

/// The volume that marching cubes encloses in a unit cube, by the divergence theorem for (x, 0, 0).
double enclosedVolume(unsigned pattern) {
  const kernels::CubeCase& own = cubeCases()[pattern];
  const auto triangles = std::span(own.vertices).first(own.triangles);
  const auto onEdge = [](int code) {
    glm::dvec3 point(code % 2, code / 2 % 2, code / 4 % 2);
    point[code / 8] = 0.5;
    return point;
  };
  glm::dvec4 centre(0);
  for (const auto& triangle : triangles) {
    if (triangle[0] == kernels::CubeCase::kCentre) centre += glm::dvec4(onEdge(triangle[1]), 1);
  }
  const unsigned onFarSide = pattern & kSidesOfCube[1];
  const bool isDiagonal = onFarSide == 0x82 || onFarSide == 0x28;
  double volume =
      isDiagonal ? 0.25 : std::array{0.0, 0.125, 0.5, 0.875, 1.0}.at(std::popcount(onFarSide));
  for (const auto& [first, second, third] : triangles) {
    const glm::dvec3 a =
        first == kernels::CubeCase::kCentre ? glm::dvec3(centre) / centre.w : onEdge(first);
    const glm::dvec3 b = onEdge(second);
    const glm::dvec3 c = onEdge(third);
    volume += (a.x + b.x + c.x) * glm::cross(b - a, c - a).x / 6;
  }
  return volume;
}

}  // namespace

const std::vector<kernels::CubeTerms>& cubeTerms() {
  static const std::vector<kernels::CubeTerms> terms = [] {
    std::vector<kernels::CubeTerms> all;
    for (unsigned pattern = 0; pattern < cubeCases().size(); ++pattern) {
      const double excess = enclosedVolume(pattern) - std::popcount(pattern) / 8.0;
      all.push_back(
          {static_cast<kernels::Count>(eighthsOfEuler(pattern)),
           static_cast<kernels::Count>(std::llround(excess * kernels::CubeTerms::kVolumeUnits))});
    }
    return all;
  }();
  return terms;
}

}  // namespace vxs
