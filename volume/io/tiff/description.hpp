#pragma once

#include "volume/io/tiff/tiff_file.hpp"

// What ImageJ, OME and tifffile keep in the description of a TIFF file's first page.
namespace vxs {

/// How the pages of a hyperstack are ordered.
struct PageOrder {
  struct Axis {
    std::int64_t count = 1;
    std::int64_t stride = 1;  ///< In pages.
  };

  Axis depth;
  Axis channel;
  Axis time;
};

/// For a file of so many pages, whose first page is the present one. Throws a `FileError` if the
/// description does not fit them, or does not tell depth from channels and time.
PageOrder pageOrderOf(const TiffFile& file, const Path& path, std::int64_t pages);

/// The pages that ImageJ says the file has, or 1.
std::int64_t promisedPages(const TiffFile& file);

/// Where the slices of a volume are.
enum class SlicesIn { OneFile, SeveralFiles };

/// From the present page of `file`, which is the first of `slices`.
VolumeHeader headerFrom(const TiffFile& file, const Path& path, std::int64_t slices,
                        SlicesIn where);

}  // namespace vxs
