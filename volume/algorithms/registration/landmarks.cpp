#include "volume/algorithms/registration/landmarks.hpp"

#include <glm/gtc/quaternion.hpp>
#include <numeric>

#include "volume/model/transform.hpp"

namespace vxs {
namespace {

/// Horn's rotation: the quaternion is the leading eigenvector of a matrix made from `products`, the
/// sum of `moving` times `fixed` transposed. Squaring the matrix again and again projects onto that
/// vector, and where it is not unique, applying the projection to no turn gives the smallest one.
glm::dmat3 bestRotation(const glm::dmat3& products) {
  const glm::dmat3& s = products;
  const double trace = s[0][0] + s[1][1] + s[2][2];
  const glm::dvec3 twist(s[1][2] - s[2][1], s[2][0] - s[0][2], s[0][1] - s[1][0]);
  glm::dmat4 power(s + glm::transpose(s) - glm::dmat3(trace));
  power[3] = {twist, trace};
  for (int axis = 0; axis < 3; ++axis) power[axis][3] = twist[axis];
  const auto normOf = [](const glm::dmat4& matrix) {
    double squares = 0;
    for (int column = 0; column < 4; ++column) squares += glm::dot(matrix[column], matrix[column]);
    return std::sqrt(squares);
  };
  if (normOf(power) == 0) return glm::dmat3(1);
  power += glm::dmat4(normOf(power));
  constexpr int kSquarings = 24;
  for (int i = 0; i < kSquarings; ++i) {
    power /= normOf(power);
    power *= glm::dmat4(power);
  }
  // A half turn has no part in common with no turn, so another column must then serve.
  glm::dvec4 leading = power[3];
  for (int column = 0; column < 3 && glm::length(leading) < 1e-6; ++column) leading = power[column];
  return glm::mat3_cast(glm::normalize(glm::dquat(leading.w, glm::dvec3(leading))));
}

}  // namespace

glm::dmat4 fitLandmarks(std::span<const glm::dvec3> fixed, std::span<const glm::dvec3> moving,
                        LandmarkModel model) {
  const auto meanOf = [](std::span<const glm::dvec3> points) {
    return std::accumulate(points.begin(), points.end(), glm::dvec3(0)) /
           static_cast<double>(points.size());
  };
  const glm::dvec3 from = meanOf(fixed);
  const glm::dvec3 to = meanOf(moving);
  glm::dmat3 products(0);
  glm::dmat3 scatter(0);
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    products += glm::outerProduct(moving[i] - to, fixed[i] - from);
    scatter += glm::outerProduct(fixed[i] - from, fixed[i] - from);
  }
  const auto traceOf = [](const glm::dmat3& matrix) {
    return matrix[0][0] + matrix[1][1] + matrix[2][2];
  };
  glm::dmat3 linear = bestRotation(products);
  if (const double size = traceOf(scatter); size > 0 && model == LandmarkModel::Similarity) {
    linear *= traceOf(glm::transpose(linear) * products) / size;
  } else if (size > 0 && model == LandmarkModel::Affine) {
    // A slight ridge keeps the rigid fit in the directions that the points do not span.
    const double ridge = 1e-7 * size;
    linear = (products + ridge * linear) * glm::inverse(scatter + glm::dmat3(ridge));
  }
  return affineAbout(from, linear, to - from);
}

}  // namespace vxs
