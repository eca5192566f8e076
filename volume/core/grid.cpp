#include "volume/core/grid.hpp"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vxs {

glm::dmat4 Grid::indexToPatient() const {
  return {glm::dvec4(direction[0] * spacing.x, 0), glm::dvec4(direction[1] * spacing.y, 0),
          glm::dvec4(direction[2] * spacing.z, 0), glm::dvec4(origin, 1)};
}

glm::dvec3 Grid::position(const glm::dvec3& index) const {
  return origin + direction * (index * spacing);
}

glm::dvec3 Grid::index(const glm::dvec3& position) const {
  return (glm::inverse(direction) * (position - origin)) / spacing;
}

glm::dvec3 Grid::centre() const { return position((toVector(size) - 1.0) / 2.0); }

double Grid::extentAlong(const glm::dvec3& unit) const {
  return glm::dot(glm::abs(glm::transpose(direction) * unit), extent());
}

double Grid::spacingAlong(const glm::dvec3& unit) const {
  return 1.0 / glm::length((glm::transpose(direction) * unit) / spacing);
}

glm::dvec3 Grid::voxelAt(const glm::dvec3& position) const {
  return glm::floor(index(position) + 0.5 + 1e-9);
}

double Grid::finestSpacing() const { return smallestOf(spacing); }

std::optional<Int3> Grid::voxelInside(const glm::dvec3& position) const {
  const Int3 voxel = toInt3(glm::clamp(voxelAt(position), -1.0, double{kMaxSide}));
  return isInside(voxel, size) ? std::optional(voxel) : std::nullopt;
}

bool coincide(const Grid& a, const Grid& b) {
  if (a.size != b.size) return false;
  const glm::dvec3 end = toVector(a.size);
  const std::array<glm::dvec3, 4> corners{{{0, 0, 0}, {end.x, 0, 0}, {0, end.y, 0}, {0, 0, end.z}}};
  return std::ranges::none_of(corners, [&](const glm::dvec3& corner) {
    return glm::distance(b.index(a.position(corner)), corner) > 1e-3;
  });
}

}  // namespace vxs
