#include "volume/io/common/pixel_rows.hpp"

#include <cstring>

#include "volume/io/common/stored_type.hpp"

namespace vxs {

bool unpackRow(const std::byte* row, const PixelPacking& packing, int sample, int pixels,
               std::byte* out) {
  const std::size_t bytes = packing.bytesOfSample();
  if (packing.bits % 8 == 0) {
    copyStrided(row + sample * bytes, {packing.samples, 0, 0}, {pixels, 1, 1}, bytes, out,
                {pixels, 1, 1});
    for (int x = 0; packing.isRgb && x < pixels; ++x, row += packing.samples * bytes) {
      if (std::memcmp(row, row + bytes, 2 * bytes) != 0) return false;
    }
    return true;
  }
  for (std::size_t x = 0; x < static_cast<std::size_t>(pixels); ++x) {
    const std::size_t first = (x * packing.samples + sample) * packing.bits;
    unsigned value = 0;
    for (std::size_t bit = first; bit < first + packing.bits; ++bit)
      value = value << 1 | (std::to_integer<unsigned>(row[bit / 8]) >> (7 - bit % 8) & 1);
    std::memcpy(out + x * bytes, &value, bytes);
  }
  return !packing.isRgb;
}

}  // namespace vxs
