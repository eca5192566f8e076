#include "volume/compute/segmentation.hpp"

namespace vxs {

const Voxels* Segmentation::only() const {
  if (layers.size() > 1) throw std::logic_error("the labels lie in several layers");
  return empty() ? nullptr : layers.front().voxels.get();
}

std::optional<std::size_t> Segmentation::layerOf(Level label) const {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (std::ranges::binary_search(layers[i].labels, label)) return i;
  }
  return std::nullopt;
}

LabelList Segmentation::all() const {
  LabelList labels;
  for (const Layer& layer : layers) labels = unionOf(labels, layer.labels);
  return labels;
}

HostLayer downloaded(Engine& engine, const Layer& layer) {
  const auto volume = std::make_shared<HostVolume>(layer.voxels->size());
  engine.download(*layer.voxels, [&](Slices slab, std::span<const std::byte> bytes) {
    copyBytes(bytes, volume->bytes(slab));
  });
  return {volume, layer.labels};
}

std::vector<HostLayer> downloaded(Engine& engine, const Segmentation& labels) {
  std::vector<HostLayer> layers;
  layers.reserve(labels.layers.size());
  for (const Layer& layer : labels.layers) layers.push_back(downloaded(engine, layer));
  return layers;
}

LabelList unionOf(const LabelList& a, const LabelList& b) {
  LabelList result;
  std::ranges::set_union(a, b, std::back_inserter(result));
  return result;
}

LabelList intersectionOf(const LabelList& a, const LabelList& b) {
  LabelList result;
  std::ranges::set_intersection(a, b, std::back_inserter(result));
  return result;
}

LabelList differenceOf(const LabelList& a, const LabelList& b) {
  LabelList result;
  std::ranges::set_difference(a, b, std::back_inserter(result));
  return result;
}

LabelList ascending(LabelList labels) {
  std::ranges::sort(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
  return labels;
}

}  // namespace vxs
