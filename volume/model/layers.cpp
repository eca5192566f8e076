#include "volume/model/layers.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "volume/core/tiles.hpp"

namespace vxs {
namespace {

constexpr std::int64_t kLayerSlabVoxels = 1 << 22;

/// Reads the labels of `group`, which do not overlap, from whichever of `layers` hold them.
SliceSource gathered(const LabelList& group, const std::vector<SlicedLayer>& layers) {
  std::vector<Level> kept(kMaxLevel + 1);
  for (const Level label : group) kept[label] = label;
  std::vector<SliceSource> sources;
  for (const SlicedLayer& layer : layers) {
    if (std::ranges::any_of(layer.labels, [&](Level label) { return kept[label] != 0; }))
      sources.push_back(layer.voxels);
  }
  return [kept = std::move(kept), sources = std::move(sources)](Slices slices,
                                                                std::span<std::byte> bytes) {
    const std::span out = spanOf<Level>(bytes);
    std::ranges::fill(out, 0);
    std::vector<Level> labels(out.size());
    for (const SliceSource& source : sources) {
      source(slices, std::as_writable_bytes(std::span(labels)));
      for (std::size_t i = 0; i < out.size(); ++i) out[i] |= kept[labels[i]];
    }
  };
}

}  // namespace

HostLayer layerOf(std::shared_ptr<const HostVolume> voxels) {
  std::vector<std::atomic<bool>> occurs(kMaxLevel + 1);
  tbb::parallel_for(0, voxels->size().z, [&](int z) {
    for (Level last = 0; const Level label : spanOf<Level>(voxels->bytes({z, 1}))) {
      if (label != last && !occurs[label].load(std::memory_order_relaxed)) occurs[label] = true;
      last = label;
    }
  });
  HostLayer layer{std::move(voxels), {}};
  for (int label = 1; label <= kMaxLevel; ++label) {
    if (occurs[label]) layer.labels.push_back(static_cast<Level>(label));
  }
  return layer;
}

std::vector<SlicedLayer> slicesOf(const std::vector<HostLayer>& layers) {
  std::vector<SlicedLayer> sliced;
  sliced.reserve(layers.size());
  for (const HostLayer& layer : layers) sliced.push_back({slicesOf(layer.voxels), layer.labels});
  return sliced;
}

HostLayer readWhole(const SlicedLayer& layer, Int3 size, Progress& progress) {
  const auto volume = std::make_shared<HostVolume>(size);
  progress.restart(size.z);
  forEachSlab(size, kLayerSlabVoxels, [&](Slices slab) {
    layer.voxels(slab, volume->bytes(slab));
    progress.advance(slab.count);
  });
  return {volume, layer.labels};
}

void addOverlaps(std::span<const Level> first, std::span<const Level> second, Overlaps& overlaps) {
  for (std::size_t start = 0, end = 0; start < first.size(); start = end) {
    while (end < first.size() && first[end] == first[start] && second[end] == second[start]) ++end;
    if (first[start] != 0 && second[start] != 0)
      overlaps[std::minmax(first[start], second[start])] += static_cast<std::int64_t>(end - start);
  }
}

Overlaps findOverlaps(const std::vector<SlicedLayer>& layers, Int3 size, Progress& progress) {
  Overlaps overlaps;
  if (layers.size() < 2) return overlaps;
  std::vector slices(layers.size(), std::vector<Level>(voxelCount({size.x, size.y, 1})));
  progress.restart(size.z);
  for (int z = 0; z < size.z; ++z) {
    std::vector<std::size_t> labelled;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      layers[i].voxels({z, 1}, std::as_writable_bytes(std::span(slices[i])));
      // Most slices of a mask are empty, and need no comparison with the other layers.
      if (std::ranges::all_of(slices[i], [](Level label) { return label == 0; })) continue;
      for (const std::size_t earlier : labelled) addOverlaps(slices[earlier], slices[i], overlaps);
      labelled.push_back(i);
    }
    progress.advance(1);
  }
  return overlaps;
}

std::vector<LabelList> groupWithoutOverlap(const LabelList& labels, const Overlaps& overlaps) {
  std::vector<LabelList> groups(1);
  std::map<Level, std::vector<std::size_t>> barred;  // the groups of each label's earlier partners
  for (const Level label : labels) {
    std::size_t group = 0;
    while (std::ranges::count(barred[label], group) > 0) ++group;
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(label);
    for (auto pair = overlaps.lower_bound({label, 0});
         pair != overlaps.end() && pair->first.first == label; ++pair)
      barred[pair->first.second].push_back(group);
  }
  return groups;
}

std::vector<SlicedLayer> packLayers(const std::vector<SlicedLayer>& layers, Int3 size,
                                    Progress& progress) {
  if (layers.size() < 2) return layers;
  LabelList all;
  for (const SlicedLayer& layer : layers)
    all.insert(all.end(), layer.labels.begin(), layer.labels.end());
  std::ranges::sort(all);
  std::vector<SlicedLayer> packed;
  for (const LabelList& group : groupWithoutOverlap(all, findOverlaps(layers, size, progress)))
    packed.push_back({gathered(group, layers), group});
  return packed;
}

}  // namespace vxs
