#pragma once

#include <glm/vec3.hpp>

#include "volume/algorithms/fields.hpp"
#include "volume/compute/kernels/surface_area.hpp"

namespace vxs {

/// Slices count as thick if their spacing is over twice that of both other axes.
inline kernels::FaceAreas faceAreasFor(const glm::dvec3& spacing) {
  const glm::dvec3 relative = spacing / std::min({spacing.x, spacing.y, spacing.z});
  kernels::FaceAreas areas{toTriple<float>(relative)};
  for (int axis = 0; axis < 3; ++axis) {
    if (relative[axis] <= 2.001 * std::max(relative[(axis + 1) % 3], relative[(axis + 2) % 3]))
      continue;
    areas.thickAxis = axis;
    areas.widestTerrace = static_cast<int>(std::min(10 * relative[axis], 200.0));
  }
  return areas;
}

/// Converts a sum in `Sums::kAreaUnits` to the square of the spacing's unit.
inline double areaOfSum(kernels::Count sum, const glm::dvec3& spacing) {
  const double largestFace =
      spacing.x * spacing.y * spacing.z / std::min({spacing.x, spacing.y, spacing.z});
  return static_cast<double>(sum) / kernels::Sums::kAreaUnits * largestFace;
}

}  // namespace vxs
