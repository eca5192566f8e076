#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/image.hpp"
#include "volume/compute/kernels/sampling.hpp"

// Brings images and labels onto other grids, by their positions in the patient.
namespace vxs {

enum class Interpolation { Nearest, Linear, Cubic };

/// Maps the voxel indices of `from` to those of `to`.
kernels::AffineMap affineMap(const Grid& from, const Grid& to);

/// Returns `image` as floats on `grid`, missing where it has no value. `method` is not `Cubic`.
Image sampledOn(const ExecutionContext& context, Image image, const Grid& grid,
                Interpolation method = Interpolation::Linear);
/// Like `sampledOn`, but leaves an image as it is if it already lies on `grid`.
Image broughtOnto(const ExecutionContext& context, Image image, const Grid& grid);
/// Samples labels that lie on the grid `from` by nearest neighbour.
VoxelsPtr sampledLabels(const ExecutionContext& context, const Voxels& labels, const Grid& from,
                        const Grid& to);

}  // namespace vxs
