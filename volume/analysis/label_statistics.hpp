#pragma once

#include "volume/algorithms/connected_components.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/compute/kernels/label_sums.hpp"

// The rows of the tables of labels and of connected components. Values are those of the image in
// focus, from its own voxels.
namespace vxs {

struct ExtraStatistics;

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
  /// The greatest mean of a 1 ml ball centred in the label (SUVpeak), if it was asked for.
  std::optional<double> peak = {};
  std::shared_ptr<const ExtraStatistics> extra = {};  ///< Null unless some were asked for.

  /// The mean times the volume in ml, which for SUV is the total lesion glycolysis (TLG).
  std::optional<double> total() const;
};

/// Whether to compute `LabelStatistics::peak`, which reads a ball for each labelled voxel.
enum class Peak { Skip, Find };

/// What to measure beyond the usual columns.
struct Extras {
  bool peak = false;
  bool total = false;
  bool distribution = false;  ///< The percentiles, the skewness and the kurtosis.
  bool diameters = false;
  bool axes = false;
  bool solidity = false;
  bool euler = false;

  Peak peakRule() const { return peak ? Peak::Find : Peak::Skip; }
  /// Whether they include `ExtraStatistics`, which are not accumulated over slabs.
  bool needWholeVolume() const { return distribution || diameters || axes || solidity || euler; }
  friend bool operator==(const Extras&, const Extras&) = default;
};

/// The accumulators of a label or a component.
struct RegionSums {
  kernels::Sums shape = {};        ///< Its geometry and, for a volume of grey levels, its values.
  kernels::ValueSums values = {};  ///< Its values, if `shape` cannot hold them.
  std::uint32_t peakKey = 0;

  void add(const RegionSums& more);
};

/// Which regions of a layer to sum: `count` labels from `first`, or else as many `components`.
struct Regions {
  std::int64_t first = 0;
  std::int64_t count = 0;
  kernels::ComponentsView components = {};
  Peak peak = Peak::Skip;
};

/// A slab needs a halo of `haloOfSums`, and is summed without it, in whole-volume coordinates.
std::vector<RegionSums> accumulateLabelSums(const ExecutionContext& context, const State& seen,
                                            const Voxels& layer, const Regions& regions);
int haloOfSums(const Grid& grid, Peak peak = Peak::Skip);
/// Converts accumulated sums to statistics. `region` must cover at least one voxel.
LabelStatistics statisticsOf(const RegionSums& region, const State& state);

using StatisticsConsumer = std::function<void(const LabelStatistics&)>;

/// Accumulates the statistics of all labels, from a whole volume or slab by slab.
class LabelSums {
 public:
  explicit LabelSums(Peak peak = Peak::Skip) : peak_(peak) {}

  void add(const ExecutionContext& context, const State& part);
  /// Calls `consume` for each label that has voxels, in the order of their numbers.
  void report(const State& whole, const StatisticsConsumer& consume) const;

 private:
  Peak peak_;
  std::map<Level, RegionSums> sums_;
};

void measureLabels(const ExecutionContext& context, const State& state,
                   const StatisticsConsumer& consume, const Extras& extras = {});
/// Calls `consume` for the part of each label that other labels share, if it has one.
void measureOverlaps(const ExecutionContext& context, const State& state,
                     const StatisticsConsumer& consume);

/// Returns a mask of the voxels whose label is not 0.
Mask labelledVoxels(const ExecutionContext& context, const Voxels& layer);
/// Calls `consume` for each connected component of each label, by label and then largest first.
void measureComponents(const ExecutionContext& context, const State& state,
                       Connectivity connectivity, const StatisticsConsumer& consume,
                       const Extras& extras = {});

}  // namespace vxs
