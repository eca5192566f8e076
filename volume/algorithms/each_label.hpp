#pragma once

#include "volume/algorithms/layers.hpp"

namespace vxs {

/// A change to one label's mask, such as a dilation.
struct MaskChange {
  /// Returns the new mask for the `mask` of a `box` of the volume. It may overwrite `mask`.
  std::function<Mask(Mask mask, const Box& box)> apply;
  /// The background around the label that gives the same result as the whole volume.
  Int3 margin = {1, 1, 1};
  bool grows = true;      ///< Whether the label may gain voxels.
  bool encloses = false;  ///< Whether it gains what it surrounds, and so grows towards nothing.
};

/// Applies `change` to each of the ascending `labels` on its own. None of them gains a voxel of
/// another. A voxel that several grow into goes to the nearest, or on a tie to the first.
/// With `Overwrite::Share`, that holds only among labels that do not overlap yet, and not at all
/// for a change that `encloses`.
///
/// Each label is worked on in its bounding box, so thousands of compact ones cost about one pass.
State withEachChanged(const ExecutionContext& context, State state, const LabelList& labels,
                      const MaskChange& change, Overwrite overwrite);

/// The bounding box of each label of `layer`, indexed by its stored value. It is empty for a label
/// that has no voxels.
std::vector<Box> boundsOfLabels(const ExecutionContext& context, const Layer& layer);

}  // namespace vxs
