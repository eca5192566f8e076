#pragma once

#include "volume/compute/execution_context.hpp"

namespace vxs {

/// Returns new labels, in which `assignment` is applied to the voxels of `in` whose stored numbers
/// lie in `range`.
VoxelsPtr threshold(const ExecutionContext& context, const MaskedImage& in, StoredRange range,
                    LabelAssignment assignment);

/// The minimum and maximum grey level in `box`, of the included voxels and of missing ones. The
/// range is empty if there are none.
LevelRange levelRange(const ExecutionContext& context, const MaskedImage& in, const Box& box);

}  // namespace vxs
