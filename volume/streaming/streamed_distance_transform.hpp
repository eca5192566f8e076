#pragma once

#include "volume/algorithms/masks.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs {

/// Returns a slab's next state, less its intensities, and the voxels to measure distances from.
using SitesOf =
    std::function<std::pair<State, Mask>(const State& slab, const ExecutionContext& context)>;
/// Converts squared distances into the intensities of the state `next`.
using LevelsOf = std::function<std::shared_ptr<const Voxels>(
    const State& next, const ExecutionContext& context, const Field<float>& squared)>;

/// Out-of-core Euclidean distance transform, which replaces the intensities. The first pass works
/// within each slice, and the second across slices, on bands of rows through all slices.
void streamDistances(Streamer& streamer, const SitesOf& sitesOf, const LevelsOf& levelsOf);

}  // namespace vxs
