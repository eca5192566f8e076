#pragma once

#include "volume/algorithms/masks.hpp"
#include "volume/compute/state.hpp"

// Reads and writes labels without regard to the layers that hold them. Writing applies the rules
// for overlap and for locks, so that operations need not know them.
namespace vxs {

/// What a label does with the voxels that it gains from other labels.
enum class Overwrite {
  Yes,   ///< It takes them, unless the other label is locked.
  No,    ///< It goes without them.
  Share  ///< They stay in the other labels too.
};

/// The voxels that have any of `labels`.
Mask maskOf(const ExecutionContext& context, const State& state, const LabelList& labels);
/// A volume in which exactly the voxels of `labels` hold one of them. Null if there is no layer.
VoxelsPtr volumeHolding(const ExecutionContext& context, const State& state,
                        const LabelList& labels);
/// Whether a kernel may write `label` into the only layer, with no rule but `Overwrite::No`.
bool isPlainWrite(const State& state, Level label, Overwrite overwrite);

/// Returns `state` with `voxels` as the layer `index`, which now holds the labels `added` too. They
/// must have no voxels in other layers.
State withLayer(State state, std::size_t index, VoxelsPtr voxels, const LabelList& added = {});
/// Returns `state` with at least one layer, as every step that writes labels leaves it.
State withALayer(const ExecutionContext& context, State state);

/// Makes `extent`, which it may change, the voxels of `label`. A locked label stays as it is.
State withExtent(const ExecutionContext& context, State state, Level label, Mask extent,
                 Overwrite overwrite);
/// Like `withExtent`, for an ascending `group` of unlocked labels from one layer. `values` holds
/// their new voxels, and 0 elsewhere.
State withExtents(const ExecutionContext& context, State state, const LabelList& group,
                  const Voxels& values, Overwrite overwrite);
/// Gives the voxels of the labels `from` to `label`, or erases them if that is 0. Other labels keep
/// the voxels that they share with them. Locked labels stay as they are.
State withMerged(const ExecutionContext& context, State state, const LabelList& from, Level label);
/// A copy of a layer that is 0 outside `mask`.
VoxelsPtr labelsWithin(const ExecutionContext& context, const Voxels& layer, const Mask& mask);

/// One volume in which each voxel has the first of its labels in `order`, a list of all labels.
VoxelsPtr flattened(const ExecutionContext& context, const State& state, const LabelList& order);

}  // namespace vxs
