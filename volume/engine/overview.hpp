#pragma once

#include "volume/engine/state.hpp"

namespace vxs {

/// What displays and sliders start from.
struct Overview {
  ScanInfo info;
  double step = 1;   ///< Between two levels.
  ValueRange range;  ///< The least and the greatest value.
  /// From the 0.1 to the 99.9 percentile, so that a few outliers do not set the contrast. Never of
  /// zero width.
  ValueRange typical;
  /// The voxels at each level, from that of `range.low` to that of `range.high`.
  std::shared_ptr<const std::vector<std::int64_t>> histogram = {};
};

/// Of the intensities of `state`, from the engine's histogram.
Overview overviewOf(Engine& engine, const State& state, Progress& progress);

}  // namespace vxs
