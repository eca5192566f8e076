#pragma once

#include "volume/algorithms/layers.hpp"

// Reads and writes a set of labels as the exclusive classes of one volume, for the steps that
// divide voxels among several labels. All lists of labels are ascending.
namespace vxs {

/// A volume that holds `labels`, and 0 elsewhere. Where they overlap, it holds the lowest.
VoxelsPtr classesOf(const ExecutionContext& context, const State& state, const LabelList& labels);

/// What happens to the voxels that a label had before it is given those of its class.
enum class OldVoxels { Kept, Replaced };

/// Gives each unlocked one of `labels` the voxels that hold it in `classes`.
State withClasses(const ExecutionContext& context, State state, const LabelList& labels,
                  const Voxels& classes, OldVoxels old, Overwrite overwrite);

}  // namespace vxs
