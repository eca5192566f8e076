#pragma once

#include "volume/compute/engine.hpp"
#include "volume/model/layers.hpp"

namespace vxs {

using Layer = LayerOf<VoxelsPtr>;

/// A document's labels, in an engine's memory. Labels that never met share one layer.
struct Segmentation {
  std::vector<Layer> layers;  ///< Empty until something is labelled.

  bool empty() const { return layers.empty(); }
  /// The volume of the only layer, or null if there is none. Throws if there are several.
  const Voxels* only() const;
  /// The index of the layer that holds `label`, unless the label has never had voxels.
  std::optional<std::size_t> layerOf(Level label) const;
  /// Every label that may have voxels, in ascending order.
  LabelList all() const;
};

/// Copies a layer to the host.
HostLayer downloaded(Engine& engine, const Layer& layer);
std::vector<HostLayer> downloaded(Engine& engine, const Segmentation& labels);

// Set operations on ascending lists of labels.
LabelList unionOf(const LabelList& a, const LabelList& b);
LabelList intersectionOf(const LabelList& a, const LabelList& b);
LabelList differenceOf(const LabelList& a, const LabelList& b);
/// Sorts a list, and drops its repeats.
LabelList ascending(LabelList labels);

}  // namespace vxs
