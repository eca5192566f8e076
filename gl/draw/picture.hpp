#pragma once

#include <cstdint>
#include <vector>

#include "volume/io/files/output_files.hpp"

namespace vxs::gl {

struct Pixel {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t opacity = 255;  ///< Straight (not premultiplied) alpha.

  friend bool operator==(const Pixel&, const Pixel&) = default;
};

/// An sRGB picture in host memory, from the top row down.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;
  bool transparent = false;  ///< Whether `writePng` keeps the alpha channel.

  Pixel at(int x, int y) const { return pixels.at(static_cast<std::size_t>(y) * width + x); }
};

void writePng(const Picture& picture, ByteSink& file);

}  // namespace vxs::gl
