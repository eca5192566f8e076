#pragma once

#include "volume/primitives/masks.hpp"

namespace vxs {

/// For each voxel, the squared radius of the largest ball that holds it and no voxel of `outside`,
/// in units of the finest spacing. Balls are centred on voxels. It is infinite if nothing is
/// outside.
Field<float> squaredRadiiOfLargestBalls(const Work& work, const Mask& outside, const Ruler& ruler);

}  // namespace vxs
