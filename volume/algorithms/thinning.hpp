#pragma once

#include "volume/algorithms/masks.hpp"

namespace vxs {

/// Thins `mask` in place to a curve skeleton with the same components, tunnels and cavities. It
/// peels from the six sides in turn, a voxel at a time, and needs the memory of one more mask.
void thin(const ExecutionContext& context, Mask& mask);

}  // namespace vxs
