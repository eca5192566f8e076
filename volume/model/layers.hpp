#pragma once

#include "volume/core/progress.hpp"
#include "volume/model/labels.hpp"
#include "volume/model/slices.hpp"

// Labels that overlap lie in separate layers, as in 3D Slicer. Each label is in exactly one layer.
namespace vxs {

/// A volume of labels that do not overlap.
template <typename Volume>
struct LayerOf {
  Volume voxels;
  LabelList labels;  ///< In ascending order, every label that may have voxels here.
};

using HostLayer = LayerOf<std::shared_ptr<const HostVolume>>;
using SlicedLayer = LayerOf<SliceSource>;

/// Makes a layer by listing the labels that occur in `voxels`.
HostLayer layerOf(std::shared_ptr<const HostVolume> voxels);
std::vector<SlicedLayer> slicesOf(const std::vector<HostLayer>& layers);
HostLayer readWhole(const SlicedLayer& layer, Int3 size, Progress& progress);

/// The number of voxels that each pair of labels shares, with the lower stored value first.
using Overlaps = std::map<std::pair<Level, Level>, std::int64_t>;
/// Adds the overlaps of two equally long runs of labels from different layers.
void addOverlaps(std::span<const Level> first, std::span<const Level> second, Overlaps& overlaps);
Overlaps findOverlaps(const std::vector<SlicedLayer>& layers, Int3 size, Progress& progress);

/// Puts each of the ascending `labels` into the first group in which it overlaps no other. There is
/// always at least one group.
std::vector<LabelList> groupWithoutOverlap(const LabelList& labels, const Overlaps& overlaps);
/// Rearranges labels into few layers, by `groupWithoutOverlap`. The result reads from `layers`, and
/// does not depend on how they were arranged.
std::vector<SlicedLayer> packLayers(const std::vector<SlicedLayer>& layers, Int3 size,
                                    Progress& progress);

}  // namespace vxs
