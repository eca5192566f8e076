#pragma once

#include "volume/engine/state.hpp"
#include "volume/primitives/pieces.hpp"

namespace vxs {

// In a slab, the next four are totals of the whole volume: see `Totals`.

Histogram histogramOf(const Work& work, const Segmentation& in);
/// The least and the greatest of the seen levels; empty if none is seen.
LevelRange rangeOf(const Work& work, const Segmentation& in);
/// From the first level that has a count to the last; empty if none has.
LevelRange occupiedLevels(const Histogram& histogram);
/// How many voxels have each label.
Histogram labelCounts(const Work& work, const State& state);

/// The deviation of white noise, in levels, from the median difference between a voxel and the mean
/// of its neighbours. 0 for a constant volume.
double estimateNoise(const Work& work, const Voxels& values);

/// Of a label or a piece.
struct Figures {
  Level label = 0;
  ValueFigures values;
  glm::dvec3 centroid{0};  ///< In LPS millimetres, by the assumed spacing if it is unknown.
  Box bounds;
  // These two are absent if the spacing is unknown.
  std::optional<double> areaMm2;
  std::optional<double> equivalentDiameterMm;  ///< Of a ball of the same volume.
  double sphericity = 0;                       ///< That ball's area over the surface area.
};

/// Of the seen voxels of a volume, or of its slabs so far.
ValueFigures figuresOf(const Work& work, const Segmentation& in, const State& state);

/// Of the labels from `first` on or, if there are `pieces`, of those. Of a slab, it counts the own
/// voxels at their places in the whole, and needs `kHaloOfSums` slices round them.
std::vector<kernels::Sums> gatherSums(const Work& work, const State& state, std::int64_t first,
                                      std::int64_t count, const kernels::PiecesView& pieces = {});
inline constexpr int kHaloOfSums = 2;
void add(kernels::Sums& sums, const kernels::Sums& more);
/// Of sums that hold a voxel.
Figures figuresOf(const kernels::Sums& sums, const State& state);

using FiguresConsumer = std::function<void(const Figures&)>;

/// The figures of all labels, from a volume or from its slabs.
class LabelSums {
 public:
  void add(const Work& work, const State& part);
  /// For each label that has voxels, in ascending order.
  void report(const State& whole, const FiguresConsumer& consume) const;

 private:
  std::vector<kernels::Sums> sums_;
};

void measureLabels(const Work& work, const State& state, const FiguresConsumer& consume);
/// The voxels that have a label.
Mask labelledVoxels(const Work& work, const State& state);
/// For each connected piece of each label: by label, and then the largest first.
void measurePieces(const Work& work, const State& state, Connectivity connectivity,
                   const FiguresConsumer& consume);

}  // namespace vxs
