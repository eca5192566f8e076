#pragma once

#include "volume/algorithms/connected_components.hpp"
#include "volume/compute/kernels/label_sums.hpp"
#include "volume/compute/kernels/union_find.hpp"
#include "volume/compute/state.hpp"

namespace vxs {

// Out of core, the functions here that return histograms or ranges cover all slabs: see
// `Reductions`.

Histogram histogramOf(const ExecutionContext& context, const MaskedImage& in);
/// The minimum and maximum grey level of the included voxels; empty if there are none.
LevelRange rangeOf(const ExecutionContext& context, const MaskedImage& in);
/// The range from the first non-zero bin to the last; empty if all bins are zero.
LevelRange occupiedLevels(const Histogram& histogram);
/// The histogram of the valid voxels or, if there are none, of the padding. It is never empty.
Histogram histogramForDisplay(const ExecutionContext& context, const State& state);
/// How many voxels have each label.
Histogram labelCounts(const ExecutionContext& context, const State& state);

/// Estimates the standard deviation of white noise, in grey levels, from the median difference
/// between a voxel and the mean of its neighbours. Returns 0 for a constant volume.
double estimateNoise(const ExecutionContext& context, const Voxels& values);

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

/// Accumulates sums for `count` labels from `first`, or for components if `components` is given. A
/// slab needs a halo of `kHaloOfSums`, and is summed without it, in whole-volume coordinates.
std::vector<kernels::Sums> accumulateLabelSums(const ExecutionContext& context, const State& state,
                                               std::int64_t first, std::int64_t count,
                                               const kernels::ComponentsView& components = {});
inline constexpr int kHaloOfSums = 2;
void add(kernels::Sums& sums, const kernels::Sums& more);
/// Converts accumulated sums to statistics. `sums` must cover at least one voxel.
LabelStatistics statisticsOf(const kernels::Sums& sums, const State& state);

using StatisticsConsumer = std::function<void(const LabelStatistics&)>;

/// Accumulates the statistics of all labels, from a whole volume or slab by slab.
class LabelSums {
 public:
  void add(const ExecutionContext& context, const State& part);
  /// Calls `consume` for each label that has voxels, in ascending order.
  void report(const State& whole, const StatisticsConsumer& consume) const;

 private:
  std::vector<kernels::Sums> sums_;
};

void measureLabels(const ExecutionContext& context, const State& state,
                   const StatisticsConsumer& consume);
/// Returns a mask of the voxels whose label is not 0.
Mask labelledVoxels(const ExecutionContext& context, const State& state);
/// Calls `consume` for each connected component of each label, by label and then largest first.
void measureComponents(const ExecutionContext& context, const State& state,
                       Connectivity connectivity, const StatisticsConsumer& consume);

}  // namespace vxs
