#pragma once

#include "volume/algorithms/masks.hpp"

namespace vxs {

/// The flux of steady diffusion through `mask` along `axis`, over that through the whole volume.
/// The concentration is fixed on the two faces across the axis, and the other four are sealed. Each
/// component of `mask` must reach one of those two faces, and at least one must reach both.
double relativeDiffusivity(const ExecutionContext& context, const Mask& mask,
                           const glm::dvec3& spacing, int axis);

namespace scratch_bytes {
std::size_t relativeDiffusivity(Int3 size);
}

}  // namespace vxs
