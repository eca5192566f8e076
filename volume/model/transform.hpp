#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "volume/core/grid.hpp"

namespace vxs {

/// A vector in LPS millimetres.
using Displacement = std::array<float, 3>;

/// A displacement for each voxel of a grid, which is interpolated linearly.
struct DisplacementField {
  Grid grid;
  std::vector<Displacement> displacements;
  /// Whether the displacement is zero outside the grid, as in ITK. Otherwise it is the nearest one.
  bool endsAtEdge = false;
};

/// A spatial transform in LPS millimetres. As in ITK, it takes a point of the fixed image to the
/// matching point of the moving image, so it is the inverse of the motion that a user sees.
class Transform {
 public:
  /// Takes a point `p` to `affine * (p + field(p))`.
  struct Stage {
    glm::dmat4 affine{1};
    std::shared_ptr<const DisplacementField> field = {};
  };

  /// No transform: that of an image that has not been moved.
  Transform() = default;
  explicit Transform(const glm::dmat4& affine, std::shared_ptr<const DisplacementField> field = {})
      : stages_{{affine, std::move(field)}} {}

  bool empty() const { return stages_.empty(); }
  /// The stages in the order that a point passes them. Only the first may lack a field.
  const std::vector<Stage>& stages() const { return stages_; }
  bool isAffine() const { return empty() || (stages_.size() == 1 && !stages_.front().field); }
  /// Requires `isAffine`.
  glm::dmat4 matrix() const { return empty() ? glm::dmat4(1) : stages_.front().affine; }

  /// The transform that applies this one, and then `next`.
  Transform then(const Transform& next) const;

 private:
  std::vector<Stage> stages_;
};

/// The affine map that applies `linear` about `centre`, and then adds `shift`.
glm::dmat4 affineAbout(const glm::dvec3& centre, const glm::dmat3& linear,
                       const glm::dvec3& shift = glm::dvec3(0));
/// The right-handed rotation about x, then y, then z.
glm::dmat3 rotationByDegrees(const glm::dvec3& degrees);
/// The inverse of `rotationByDegrees`.
glm::dvec3 degreesOfRotation(const glm::dmat3& rotation);
/// Whether the matrix is finite and invertible.
bool isUsableAffine(const glm::dmat4& affine);

/// What a `register` step found.
struct Registration {
  Transform transform;  ///< From the scan to the image as it lay before the step.
  std::map<std::string, double> figures;
};
/// Registrations by a digest of all that they depend on.
using Registrations = std::map<std::string, Registration>;

}  // namespace vxs
