#pragma once

#include "volume/io/common/writer.hpp"

namespace vxs::dicom {

/// Writes a derived DICOM series into the folder `path`, with one 16-bit file for each slice.
std::unique_ptr<VolumeWriter> makeSeriesWriter(const Path& path, OutputFiles& files);

/// Writes labels as a binary DICOM Segmentation (SEG).
std::unique_ptr<VolumeWriter> makeSegmentationWriter(const Path& path, OutputFiles& files);

/// Writes labels as an RT structure set, with contours along the edges of their voxels.
std::unique_ptr<VolumeWriter> makeStructureSetWriter(const Path& path, OutputFiles& files);

}  // namespace vxs::dicom
