#pragma once

#include "volume/io/tiff/tiff_file.hpp"

// Parses the metadata that ImageJ, OME and tifffile keep in a TIFF's first ImageDescription.
namespace vxs {

/// How the pages of a hyperstack are ordered.
struct PageOrder {
  struct Axis {
    std::int64_t count = 1;
    std::int64_t stride = 1;  ///< The number of pages between neighbours on this axis.
  };

  Axis depth;
  Axis channel = {};
  Axis time = {};
};

/// Reads the page order of a file with this many `pages`, which must be on its first page. Throws a
/// `FileError` if the description does not fit, or does not tell depth from channels and time.
PageOrder pageOrderOf(const TiffFile& file, const Path& path, std::int64_t pages);

/// The page count that the ImageJ description states, or 1.
std::int64_t declaredPageCount(const TiffFile& file);
/// The seconds between time points, if the description states them.
std::optional<double> frameIntervalOf(const TiffFile& file);

/// Whether a volume's slices are the pages of one file, or separate files.
enum class SlicesIn { OneFile, SeveralFiles };

/// Builds a volume's header from the current page of `file`, which is the first of `slices`.
VolumeHeader headerFrom(const TiffFile& file, const Path& path, std::int64_t slices,
                        SlicesIn where);

}  // namespace vxs
