#pragma once

#include "volume/algorithms/masks.hpp"
#include "volume/compute/state.hpp"

// Lets filters ignore missing voxels: `withoutPadding` hides them before a filter, and
// `withPaddingOf` brings them back afterwards. A state with none passes through unchanged.
namespace vxs {

/// Returns `state` with no missing voxels, and with `bounds` that contain only the valid values.
/// Within `radius` of a valid voxel, a missing voxel repeats a valid one, as voxels beyond the
/// volume's edge do. A slab therefore needs twice its usual halo. With a radius of zero the voxels
/// stay as they are, which suits a pointwise filter.
State withoutPadding(State state, Int3 radius, const ExecutionContext& context);

/// Returns `result` with the missing voxels of `original`, which is on the same grid. Among floats
/// they are NaN. Among grey levels, the padding keeps its value if the result is the same quantity
/// and cannot reach that value. Otherwise it gets a value just below the result's bounds. Both
/// states may have null intensities.
State withPaddingOf(const State& original, State result, const ExecutionContext& context);

/// Returns `labels`, which may be null, with 0 wherever a voxel of `image` is missing.
VoxelsPtr labelsOfValidVoxels(const Image& image, const Voxels* labels,
                              const ExecutionContext& context);

/// Adds to `border` the padding that reaches a slice's edge along a row or a column, and the valid
/// voxels that this padding touches. Touching along `excludedAxis` does not count.
void addEdgeOfField(const State& state, Mask& border, int excludedAxis,
                    const ExecutionContext& context);

}  // namespace vxs
