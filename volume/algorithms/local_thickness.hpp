#pragma once

#include "volume/algorithms/masks.hpp"

namespace vxs {

/// Local thickness: for each voxel, the squared radius of the largest sphere that contains it and
/// no voxel of `outside`, in units of the finest spacing. Spheres are centred on voxels. The result
/// is infinite if `outside` is empty.
Field<float> squaredRadiiOfLargestSpheres(const ExecutionContext& context, const Mask& outside,
                                          const DistanceScale& distanceScale);

}  // namespace vxs
