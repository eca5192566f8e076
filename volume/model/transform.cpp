#include "volume/model/transform.hpp"

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <span>

namespace vxs {

Transform Transform::then(const Transform& next) const {
  Transform both = *this;
  for (const Stage& stage : next.stages_) {
    if (stage.field || both.empty()) {
      both.stages_.push_back(stage);
    } else {
      both.stages_.back().affine = stage.affine * both.stages_.back().affine;
    }
  }
  return both;
}

glm::dmat4 affineAbout(const glm::dvec3& centre, const glm::dmat3& linear,
                       const glm::dvec3& shift) {
  glm::dmat4 affine(linear);
  affine[3] = {centre - linear * centre + shift, 1};
  return affine;
}

glm::dmat3 rotationByDegrees(const glm::dvec3& degrees) {
  return glm::mat3_cast(glm::dquat(glm::radians(degrees)));
}

glm::dvec3 degreesOfRotation(const glm::dmat3& rotation) {
  // With y at a right angle, x and z turn about the same axis, so x takes all of that turn.
  const double cosine = std::hypot(rotation[0].x, rotation[0].y);
  const double y = std::atan2(-rotation[0].z, cosine);
  if (cosine < 1e-9)
    return glm::degrees(glm::dvec3(std::atan2(-rotation[2].y, rotation[1].y), y, 0));
  return glm::degrees(glm::dvec3(std::atan2(rotation[1].z, rotation[2].z), y,
                                 std::atan2(rotation[0].y, rotation[0].x)));
}

bool isUsableAffine(const glm::dmat4& affine) {
  constexpr double kLargest = 1e12;
  return std::ranges::all_of(std::span(glm::value_ptr(affine), 16),
                             [](double entry) { return std::abs(entry) <= kLargest; }) &&
         glm::transpose(affine)[3] == glm::dvec4(0, 0, 0, 1) &&
         std::abs(glm::determinant(affine)) >= 1 / kLargest;
}

}  // namespace vxs
