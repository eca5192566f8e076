#pragma once

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/masks.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs {

/// Returns a slab's next state, which describes the result but lacks its voxels, and the voxels to
/// measure distances from.
using SitesOf =
    std::function<std::pair<State, Mask>(const State& slab, const ExecutionContext& context)>;
/// Out-of-core Euclidean distance transform, which sets `image` to `formula` of the
/// squared distances. The first pass works within each slice, and the second across slices, on
/// bands of rows through all slices.
void streamDistances(Streamer& streamer, const SitesOf& sitesOf,
                     const kernels::FieldFormula& formula, const std::string& image);

}  // namespace vxs
