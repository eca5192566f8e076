#pragma once

// Parses the metadata that ImageJ and tifffile keep in a TIFF's first ImageDescription.

#include "volume/io/common/array_axes.hpp"
#include "volume/io/tiff/tiff_file.hpp"

namespace vxs {

inline constexpr const char* kChannelsAsSlices =
    "The file calls its pages channels and has no slices, so they were read as slices.";

/// The axes along which the planes of a file with this many `pages` are counted, the fastest first.
/// The file must be on its first page. Throws a `FileError` if the description does not fit, or
/// does not tell depth from channels and time.
ArrayAxes planeAxesOf(const TiffFile& file, std::int64_t pages, VolumeHeader& header);

/// The page count that ImageJ states, or tifffile for a file with one directory; or else 1.
std::int64_t declaredPageCount(const TiffFile& file);
/// The seconds between time points, if the description states them.
std::optional<double> frameIntervalOf(const TiffFile& file);

/// Whether a volume's slices are the pages of one file, or separate files.
enum class SlicesIn { OneFile, SeveralFiles };

/// Builds a volume's header from the current page of `file`, with a depth of one slice.
VolumeHeader headerFrom(const TiffFile& file, const Path& path, SlicesIn where);

}  // namespace vxs
