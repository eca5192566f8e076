#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

namespace vxs {

struct PrincipalAxes {
  glm::dvec3 eigenvalues{0};  ///< In descending order.
  glm::dvec3 major{0};        ///< The unit eigenvector of the first.
};

/// Diagonalises a symmetric matrix.
PrincipalAxes principalAxesOf(const glm::dmat3& matrix);

}  // namespace vxs
