#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

bool isTiffName(const Path& path);

/// Opens all pages as one volume, ignoring any channels and time points that the file describes.
std::shared_ptr<VolumeReader> openAllTiffPages(const Path& path);

/// Writes TIFF pages with ImageJ's spacing, as BigTIFF if they may exceed 4 GB. Labels are
/// compressed.
std::unique_ptr<VolumeWriter> makeTiffWriter(const Path& path, OutputFiles& files);

Format tiffFormat();

}  // namespace vxs
