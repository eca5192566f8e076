#pragma once

#include <cstdint>
#include <string_view>

namespace vxs {

inline constexpr std::string_view kColourPicture = "a colour picture, not a greyscale slice";

/// How the pixels of a row of a TIFF, PNG or BMP picture are packed.
struct PixelPacking {
  int bits = 8;     ///< Of one sample. Samples of other than whole bytes start at a byte's top bit.
  int samples = 1;  ///< Of one pixel.
  bool isRgb = false;  ///< Whether a pixel's first three samples are colours, which must be equal.

  std::size_t bytesOfRow(std::int64_t pixels) const { return (pixels * samples * bits + 7) / 8; }
  /// The bytes of an unpacked sample.
  std::size_t bytesOfSample() const { return (bits + 7) / 8; }
};

/// Copies one `sample` of each pixel in a row. Returns false if a pixel has a colour.
bool unpackRow(const std::byte* row, const PixelPacking& packing, int sample, int pixels,
               std::byte* out);

}  // namespace vxs
