#pragma once

#include "volume/algorithms/connected_components.hpp"
#include "volume/analysis/value_statistics.hpp"
#include "volume/compute/kernels/label_sums.hpp"
#include "volume/compute/kernels/union_find.hpp"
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
std::optional<ValueRange> valueRangeOf(const ExecutionContext& context, const State& state,
                                       std::span<const Level> within = {});
/// The range from the first non-zero bin to the last; empty if all bins are zero.
LevelRange occupiedLevels(const Histogram& histogram);
/// A histogram that is never empty: that of the valid voxels or, with none, of the missing ones.
struct DisplayHistogram {
  ValueScale scale;
  Histogram counts;
};
DisplayHistogram histogramForDisplay(const ExecutionContext& context, const State& state);
/// How many voxels have each label.
Histogram labelCounts(const ExecutionContext& context, const State& state);

/// Estimates the standard deviation of white noise, in stored numbers, from the median difference
/// between a voxel and the mean of its neighbours. Returns 0 for a constant volume.
double estimateNoise(const ExecutionContext& context, const State& state);

/// The intensity and shape statistics of one label or one connected component.
struct LabelStatistics {
  Level label = 0;
  IntensityStatistics values;
  glm::dvec3 centroid{0};  ///< The centroid in LPS mm, using the assumed spacing if need be.
  Box bounds;
  // The area and the diameter are absent if the spacing is unknown.
  std::optional<double> areaMm2;
  std::optional<double> equivalentDiameterMm;  ///< The diameter of a sphere of equal volume.
  double sphericity = 0;                       ///< The equal sphere's area over `areaMm2`.
};

/// The statistics of the included voxels of a volume or, out of core, of the slabs so far.
IntensityStatistics statisticsOf(const ExecutionContext& context, const MaskedImage& in,
                                 const State& state);

/// The accumulators of a label or a component.
struct RegionSums {
  kernels::Sums shape = {};        ///< Its geometry and, for a volume of grey levels, its values.
  kernels::ValueSums values = {};  ///< Its values, if `shape` cannot hold them.

  void add(const RegionSums& more);
};

/// Accumulates sums for `count` labels from `first`, or for components if `components` is given. A
/// slab needs a halo of `kHaloOfSums`, and is summed without it, in whole-volume coordinates.
std::vector<RegionSums> accumulateLabelSums(const ExecutionContext& context, const State& state,
                                            std::int64_t first, std::int64_t count,
                                            const kernels::ComponentsView& components = {});
inline constexpr int kHaloOfSums = 2;
/// Converts accumulated sums to statistics. `sums` must cover at least one voxel.
LabelStatistics statisticsOf(const RegionSums& region, const State& state);

using StatisticsConsumer = std::function<void(const LabelStatistics&)>;

/// Accumulates the statistics of all labels, from a whole volume or slab by slab.
class LabelSums {
 public:
  void add(const ExecutionContext& context, const State& part);
  /// Calls `consume` for each label that has voxels, in ascending order.
  void report(const State& whole, const StatisticsConsumer& consume) const;

 private:
  std::map<std::uint32_t, RegionSums> sums_;
};

void measureLabels(const ExecutionContext& context, const State& state,
                   const StatisticsConsumer& consume);
/// Returns a mask of the voxels whose label is not 0.
Mask labelledVoxels(const ExecutionContext& context, const State& state);
/// Calls `consume` for each connected component of each label, by label and then largest first.
void measureComponents(const ExecutionContext& context, const State& state,
                       Connectivity connectivity, const StatisticsConsumer& consume);

}  // namespace vxs
