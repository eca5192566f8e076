#pragma once

#include "volume/algorithms/registration/pyramid.hpp"
#include "volume/model/transform.hpp"

namespace vxs::registration {

struct Deformation {
  /// On the grid of the finest level. A point is displaced by it before the affine start applies.
  std::shared_ptr<const DisplacementField> field;
  PyramidLevel warped;  ///< The moving image that is judged, on the finest level's grid.
  double folded = 0;    ///< The share of the voxels at which the field folds.
};

/// The number of fields of the finest level's size that `optimiseDeformation` holds.
inline constexpr std::size_t kDeformationFields = 11;

/// Greedy diffeomorphic registration by local normalised cross-correlation. Each iteration composes
/// the field with a small smooth step, and then smooths it. `smoothness` scales both Gaussians.
/// `progress` advances by 1 in all.
Deformation optimiseDeformation(const ExecutionContext& context,
                                const std::vector<LevelPair>& levels, const glm::dmat4& affine,
                                const PyramidLevel& judged, double smoothness, Progress& progress);

}  // namespace vxs::registration
