#pragma once

#include "volume/algorithms/registration/similarity.hpp"

namespace vxs::registration {

enum class LinearModel { Rigid, Affine };

/// A transform from the fixed image to the moving one, and how well it fits.
struct LinearFit {
  glm::dmat4 transform{1};
  JointStatistics statistics = {};
};

/// Maximises the metric over `start * change`, where `change` is of the `model`. It stops once a
/// step moves the points by less than `tolerance` voxels of the level.
LinearFit optimiseLinear(SampledSimilarity& similarity, Metric metric, LinearModel model,
                         const glm::dmat4& start, double tolerance);

}  // namespace vxs::registration
