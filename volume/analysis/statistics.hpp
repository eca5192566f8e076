#pragma once

#include "volume/analysis/value_statistics.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

// Out of core, the functions here that return histograms or ranges cover all slabs: see
// `Reductions`.

/// A key for a reduction of `in` that is unique among the reductions of one step.
std::string reductionName(std::string_view reduction, const MaskedImage& in);

// The next three functions take grey levels. Floats must first be `quantised`.
/// The histogram of the current slab alone, without its halo and with its missing voxels.
Histogram countLevels(const ExecutionContext& context, const MaskedImage& in);
Histogram histogramOf(const ExecutionContext& context, const MaskedImage& in);
/// The minimum and maximum grey level of the included voxels; empty if there are none.
LevelRange rangeOf(const ExecutionContext& context, const MaskedImage& in);
/// The least and greatest real value `within` some labels, if any voxel there has a value.
std::optional<ValueRange> valueRangeOf(const ExecutionContext& context, const State& seen,
                                       const LabelList& within = {});
/// The range from the first non-zero bin to the last; empty if all bins are zero.
LevelRange occupiedLevels(const Histogram& histogram);
/// A histogram that is never empty: that of the valid voxels or, with none, of the missing ones.
struct DisplayHistogram {
  ValueScale scale;
  Histogram counts;
};
DisplayHistogram histogramForDisplay(const ExecutionContext& context, const State& state);
/// How many voxels have each label, in all layers. The count for label 0 is 0.
Histogram labelCounts(const ExecutionContext& context, const State& state);

/// Estimates the standard deviation of white noise, in stored numbers, from the median difference
/// between a voxel and the mean of its neighbours. Returns 0 for a constant volume.
double estimateNoise(const ExecutionContext& context, const State& state);

/// Statistics that hold only a count of voxels and their volume.
IntensityStatistics statisticsOfVoxels(std::int64_t voxels, const Grid& grid);
/// The exact sums of some valid grey levels.
struct LevelSums {
  kernels::Count valid = 0;
  kernels::Count sum = 0;
  __uint128_t squares = 0;
  LevelRange range;
};
/// Sets the mean, the deviation and the range of `statistics`.
void setValues(IntensityStatistics& statistics, const LevelSums& sums, const ValueScale& scale);

/// The statistics of the voxels of some labels, taken as one region. Out of core they cover the
/// slabs so far. The voxels are counted on the labels' grid, and the values are the image's own.
IntensityStatistics statisticsOf(const ExecutionContext& context, const State& state,
                                 const LabelList& labels);

}  // namespace vxs
