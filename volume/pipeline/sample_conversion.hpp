#pragma once

#include "volume/io/common/writer.hpp"
#include "volume/model/scan.hpp"

// Converts voxels to the samples of a file. Values are clamped, so the caller checks their range.
namespace vxs {

/// Returns a sink that converts voxels of `type` and `scale` to the samples that `header`
/// describes, and passes them to `writer`. In a file of integers, NaN becomes the header's padding.
SliceSink sampleWriter(VoxelType type, const ValueScale& scale, const OutputHeader& header,
                       VolumeWriter& writer);

/// Writes a whole volume from a file's own samples.
void writeExactSamples(const ExactSamples& samples, const OutputHeader& header,
                       VolumeWriter& writer);

}  // namespace vxs
