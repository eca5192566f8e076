#pragma once

#include "volume/compute/state.hpp"

namespace vxs {

/// The range and histogram of a volume's intensities, which initialise displays and sliders.
struct IntensitySummary {
  ScanInfo info;
  double step = 1;   ///< The difference in value between consecutive grey levels.
  ValueRange range;  ///< The minimum and maximum value, without outliers among floats.
  /// The range from the 0.1 to the 99.9 percentile, so that a few outliers do not set the contrast.
  /// Its width is never zero.
  ValueRange typical;
  /// The voxel count at each grey level, from the level of `range.low` to that of `range.high`.
  std::shared_ptr<const std::vector<std::int64_t>> histogram = {};
};

/// Summarises the intensities of `state`, using a histogram that the engine computes.
IntensitySummary intensitySummaryOf(Engine& engine, const State& state, Progress& progress);

}  // namespace vxs
