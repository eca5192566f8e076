#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/arrays.hpp"
#include "volume/compute/state.hpp"

// Images and labels to and from the arrays of other libraries. An array must lie where the engine's
// kernels can reach it, and no voxel leaves that memory.
namespace vxs {

using kernels::ArrayView;
using kernels::ElementType;

/// Copies an array into a scan whose voxels are `resident`. They are stored as those of a file of
/// the same type would be. `grid` has the array's size.
Scan scanOfArray(const ExecutionContext& context, const ArrayView& array, const Grid& grid);
/// Copies an array of label numbers. Returns nothing if some do not fit 16 bits, and throws a
/// `UsageError` if some are negative or not finite.
std::optional<Layer> layerOfArray(const ExecutionContext& context, const ArrayView& array);

/// Writes an image's real values into an array of its size, whose type must hold them.
void storeValues(const ExecutionContext& context, const Image& image, const ArrayView& array);
/// Writes the label numbers of a layer into an array of its size, whose type must hold them.
void storeNumbers(const ExecutionContext& context, const Voxels& layer, const LabelStyles& styles,
                  const ArrayView& array);

/// A scan that holds `image`, to start another document from. Its voxels are `resident`.
Scan scanOfImage(const Image& image);
/// The scan with its voxels, and those of its other images, in host memory.
Scan withHostVoxels(Engine& engine, Scan scan);

}  // namespace vxs
