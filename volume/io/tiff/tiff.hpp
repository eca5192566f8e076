#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

namespace vxs {

bool isTiffName(const Path& path);

/// Like `openTiffPages`, but a single-page file opens the numbered stack that it belongs to.
VolumeReaders openTiff(const Path& path);
/// The pages of a file, as a volume for each channel and time point; none for a file of one page.
VolumeReaders openTiffPages(const Path& path);
/// Opens all pages as one volume, ignoring any channels and time points that the file describes.
std::shared_ptr<VolumeReader> openAllTiffPages(const Path& path);

/// A volume for each run of numbered TIFF files among `files`; none if there is no such run. Files
/// that stand alone, as previews do, are passed over.
VolumeReaders openTiffStacks(const std::vector<Path>& files);

/// Writes uncompressed TIFF pages with ImageJ's spacing, as BigTIFF if they exceed 4 GB.
std::unique_ptr<VolumeWriter> makeTiffWriter(const Path& path, OutputFiles& files);

}  // namespace vxs
