#pragma once

#include "volume/primitives/work.hpp"

namespace vxs {

/// Gives each unlabelled voxel the label from which a path of faces with the least sum of
/// differences in `values` leads to it; of equal ones, the lower. `seeds` may be null.
std::shared_ptr<const Voxels> cheapestLabels(const Work& work, const Voxels& values,
                                             const Voxels* seeds);

}  // namespace vxs
