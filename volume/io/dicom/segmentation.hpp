#pragma once

#include "volume/io/common/reader.hpp"

namespace vxs::dicom {

/// The Segment Description prefix that records a label value that differs from its segment number.
inline constexpr std::string_view kLabelNumberPrefix = "Voxelsmith label ";

/// Opens a DICOM SEG as a label volume with a slice per frame position. Null for any other file.
std::shared_ptr<VolumeReader> openSegmentation(const Path& path);

}  // namespace vxs::dicom
