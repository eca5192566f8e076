#pragma once

#include "volume/io/common/reader.hpp"

namespace vxs::dicom {

/// Rasterises an RT structure set on `scan`, whose voxels are not needed. Structures that overlap
/// are in different volumes. Returns none for any other file.
VolumeReaders openStructureSet(const Path& path, const Scan& scan);

}  // namespace vxs::dicom
