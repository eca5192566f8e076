#pragma once

#include "volume/compute/execution_context.hpp"

namespace vxs {

/// Gives each unlabelled voxel the label of the seed with the cheapest 6-connected path, costed as
/// the sum of absolute differences in `values`. Ties go to the lower label. `seeds` may be null.
/// For floats, `bulk` is their range without outliers, and NaN counts as its lower end.
/// No path crosses a voxel that holds `wall` in `seeds`, and such a voxel gets the label 0.
VoxelsPtr shortestPathLabels(const ExecutionContext& context, const Voxels& values,
                             const Voxels* seeds, const ValueRange& bulk, Level wall = 0);

}  // namespace vxs
