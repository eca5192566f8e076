#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/model/slices.hpp"

namespace vxs {

/// Imports labels, with names and colours, from a DICOM SEG or any volume of whole numbers. They
/// are resampled by nearest neighbour in patient coordinates, or matched by index if a geometry is
/// unknown and the sizes are equal. Any loss produces a notice.
void attachLabels(Scan& scan, VolumeReader& labels, Progress& progress);

/// Whether each voxel of the labels would go to the scan's voxel of the same index.
bool labelsMatchByIndex(const Scan& scan, const VolumeHeader& labels);
/// Streams labels that match by index. `scan` gets their styles and notices, but no voxels.
SliceSource streamLabels(Scan& scan, const std::shared_ptr<VolumeReader>& labels,
                         Progress& progress);

}  // namespace vxs
