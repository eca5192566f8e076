#pragma once

#include "volume/core/box.hpp"
#include "volume/io/common/pixel_rows.hpp"
#include "volume/io/files/input_file.hpp"
#include "volume/model/labels.hpp"

namespace vxs {

/// A picture's rows as its file packs them, with samples of 16 bits in the host's byte order.
struct DecodedPicture {
  Int3 size;
  PixelPacking packing;
  std::vector<std::byte> rows = {};
  std::size_t rowBytes = 0;
  bool isBottomUp = false;
  std::vector<Colour> palette = {};
};

/// Decodes a PNG, BMP or JPEG file, whichever its first bytes say. Throws a `FileError`.
DecodedPicture decodePicture(const Path& path);

}  // namespace vxs
