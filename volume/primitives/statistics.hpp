#pragma once

#include "volume/engine/state.hpp"
#include "volume/primitives/pieces.hpp"

namespace vxs {

// Out of core, the functions here that return histograms or ranges cover all slabs: see `Totals`.

Histogram histogramOf(const Work& work, const Segmentation& in);
/// The minimum and maximum level of the included voxels; empty if there are none.
LevelRange rangeOf(const Work& work, const Segmentation& in);
/// The range from the first non-zero bin to the last; empty if all bins are zero.
LevelRange occupiedLevels(const Histogram& histogram);
/// How many voxels have each label.
Histogram labelCounts(const Work& work, const State& state);

/// Estimates the standard deviation of white noise, in levels, from the median difference between a
/// voxel and the mean of its neighbours. Returns 0 for a constant volume.
double estimateNoise(const Work& work, const Voxels& values);

/// The intensity and shape statistics of one label or one connected component.
struct Figures {
  Level label = 0;
  ValueFigures values;
  glm::dvec3 centroid{0};  ///< In LPS millimetres, by the assumed spacing if it is unknown.
  Box bounds;
  // The area and the diameter are absent if the spacing is unknown.
  std::optional<double> areaMm2;
  std::optional<double> equivalentDiameterMm;  ///< The diameter of a sphere of equal volume.
  double sphericity = 0;                       ///< That sphere's area / the surface area.
};

/// The statistics of the included voxels of a volume or, out of core, of the slabs so far.
ValueFigures figuresOf(const Work& work, const Segmentation& in, const State& state);

/// Accumulates sums for `count` labels from `first`, or for components if `pieces` is given. In a
/// slab, it sums the own slices in whole-volume coordinates, and needs a halo of `kHaloOfSums`.
std::vector<kernels::Sums> gatherSums(const Work& work, const State& state, std::int64_t first,
                                      std::int64_t count, const kernels::PiecesView& pieces = {});
inline constexpr int kHaloOfSums = 2;
void add(kernels::Sums& sums, const kernels::Sums& more);
/// Converts accumulated sums to statistics. `sums` must cover at least one voxel.
Figures figuresOf(const kernels::Sums& sums, const State& state);

using FiguresConsumer = std::function<void(const Figures&)>;

/// Accumulates the statistics of all labels, from a whole volume or slab by slab.
class LabelSums {
 public:
  void add(const Work& work, const State& part);
  /// Calls `consume` for each label that has voxels, in ascending order.
  void report(const State& whole, const FiguresConsumer& consume) const;

 private:
  std::vector<kernels::Sums> sums_;
};

void measureLabels(const Work& work, const State& state, const FiguresConsumer& consume);
/// Returns a mask of the voxels whose label is not 0.
Mask labelledVoxels(const Work& work, const State& state);
/// Calls `consume` for each connected component of each label, by label and then largest first.
void measurePieces(const Work& work, const State& state, Connectivity connectivity,
                   const FiguresConsumer& consume);

}  // namespace vxs
