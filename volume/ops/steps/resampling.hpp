#pragma once

#include "volume/algorithms/sampling.hpp"
#include "volume/compute/kernels/resampling.hpp"
#include "volume/ops/step.hpp"
#include "volume/streaming/streamer.hpp"

// Resampling onto another grid with the same axes. Given a slab, these functions produce the output
// slices whose nearest input slice is in the slab but not its halo, or null if there are none.
namespace vxs::steps {

Parameter interpolationParameter();
Interpolation interpolationOf(const Step& step);

kernels::IndexMap mapOnto(const Grid& from, const Grid& to);

/// Nearest-neighbour resampling. Returns null if `voxels` is null.
VoxelsPtr resampleNearest(const Grid& to, const Voxels* voxels, const Grid& from,
                          const ExecutionContext& context);
State withNearest(State state, const Grid& grid, const ExecutionContext& context);
/// Returns `input` on the grid `to`, with its intensities interpolated by `method`. Labels and
/// missing voxels follow the nearest neighbour.
State interpolated(const State& input, const Grid& to, Interpolation method,
                   const ExecutionContext& context);
/// Returns `input` as floats on a grid of any position and orientation, with no anti-aliasing. It
/// takes a whole volume. The labels follow, if the image in focus is `scan`.
State sampledLike(const State& input, const Grid& to, Interpolation method,
                  const ExecutionContext& context);
/// The temporary bytes that `interpolated` needs between volumes of these sizes.
std::size_t interpolationScratch(Int3 from, Int3 to, const Image& input);

/// Resamples out of core: runs `change`, which calls the functions above, on each slab.
void streamResampling(
    Streamer& streamer, const Step& step, const Grid& to, Interpolation method,
    const std::function<State(const State& slab, const ExecutionContext& context)>& change);

}  // namespace vxs::steps
