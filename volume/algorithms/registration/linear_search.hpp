#pragma once

#include "volume/algorithms/registration/linear.hpp"

namespace vxs::registration {

/// The share of the smaller image that must overlap the other for a fit to mean anything.
inline constexpr double kLeastOverlap = 0.05;
inline constexpr int kSamplesAtFinest = 1 << 18;

/// A transform from the fixed image to the moving one, from which to search.
struct Start {
  glm::dmat4 transform;
  double handicap = 1;  ///< A less likely start must fit better by this factor.
};

struct LinearSearch {
  std::vector<Start> starts;  ///< The first is where the image lies now.
  LinearModel model = LinearModel::Rigid;
  /// If it is not given, the correlation serves where the values prove to be linearly related, and
  /// otherwise the mutual information.
  std::optional<Metric> metric = {};
  bool mayCorrelate = true;    ///< False for images that are known to be of different modalities.
  bool isPreliminary = false;  ///< Whether a deformation follows, so that a rough fit is enough.
};

struct LinearResult {
  LinearFit fit;
  Metric metric;
  JointStatistics before;  ///< At the first start.
};

/// Fits each start rigidly at the coarsest level, the best few at the next, and the best of those
/// from coarse to fine. `progress` advances by `share` in all.
LinearResult searchLinear(const ExecutionContext& context, std::vector<LevelPair> levels,
                          LinearSearch search, Progress& progress, double share);

}  // namespace vxs::registration
