#include "volume/analysis/principal_axes.hpp"

#include <glm/matrix.hpp>
#include <vigra/eigensystem.hxx>

namespace vxs {

PrincipalAxes principalAxesOf(const glm::dmat3& matrix) {
  const glm::dmat3 symmetric = (matrix + glm::transpose(matrix)) / 2.0;  // despite rounding
  const vigra::Matrix<double> given(3, 3, &symmetric[0][0]);
  vigra::Matrix<double> values(3, 1);
  vigra::Matrix<double> vectors(3, 3);
  vigra::symmetricEigensystem(given, values, vectors);
  return {{values(0, 0), values(1, 0), values(2, 0)},
          {vectors(0, 0), vectors(1, 0), vectors(2, 0)}};
}

}  // namespace vxs
