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

/// The number of fields of the finest level's size that `optimiseDeformation` holds at most.
inline constexpr std::size_t kDeformationFields = 12;

struct DeformationOptions {
  glm::dmat4 affine;      ///< The start, from the fixed image to the moving one.
  double smoothness = 1;  ///< A factor on the widths of both Gaussians.
  /// Whether the images differ in contrast, so that the fixed one must first be given the other's.
  bool mapsContrast = false;
};

/// Greedy diffeomorphic registration by local normalised cross-correlation. Each iteration composes
/// the field with a small smooth step, and then smooths it. `judged` has the grid of the finest
/// moving level. `progress` advances by 1 in all.
Deformation optimiseDeformation(const ExecutionContext& context,
                                const std::vector<LevelPair>& levels, const PyramidLevel& judged,
                                const DeformationOptions& options, Progress& progress);

}  // namespace vxs::registration
