#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/state.hpp"

// How each label's values are spread, over the values and along k. Both classes take a whole volume
// or one slab after another, with the image to be measured in focus.
namespace vxs {

class LabelHistograms {
 public:
  void add(const ExecutionContext& context, const State& seen);
  /// For each label, the number of voxels with each value. Floats that are not whole numbers are
  /// rounded to four significant digits.
  const std::map<Level, std::map<double, std::int64_t>>& counts() const { return counts_; }

 private:
  std::map<Level, std::map<double, std::int64_t>> counts_;
};

class LabelProfiles {
 public:
  void add(const ExecutionContext& context, const State& seen);
  /// For each label, the statistics of each slice in which it has voxels.
  const std::map<Level, std::map<int, IntensityStatistics>>& slices() const { return slices_; }

 private:
  std::map<Level, std::map<int, IntensityStatistics>> slices_;
};

}  // namespace vxs
