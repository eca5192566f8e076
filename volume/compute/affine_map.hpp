#pragma once

#include <glm/matrix.hpp>

#include "volume/compute/kernels/sampling.hpp"
#include "volume/core/grid.hpp"

namespace vxs {

inline kernels::AffineMap affineMap(const glm::dmat4& matrix) {
  const auto column = [&](int i) { return kernels::Point{matrix[i].x, matrix[i].y, matrix[i].z}; };
  return {column(3), column(0), column(1), column(2)};
}

/// Maps the voxel indices of `from` to those of `to`. `between` moves the points in the patient.
inline kernels::AffineMap affineMap(const Grid& from, const Grid& to,
                                    const glm::dmat4& between = glm::dmat4(1)) {
  if (between == glm::dmat4(1) && coincide(from, to)) return {};
  return affineMap(glm::inverse(to.indexToPatient()) * between * from.indexToPatient());
}

}  // namespace vxs
