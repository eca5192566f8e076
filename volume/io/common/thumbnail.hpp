#pragma once

#include <glm/vec2.hpp>

#include "volume/io/common/reader.hpp"

namespace vxs {

/// A small grey picture of a slice, with its first row on top.
struct Thumbnail {
  glm::ivec2 size{0};
  std::vector<std::uint8_t> greys;
};

/// A callback that fills a buffer with the stored samples of the row with the given index.
using RowReader = std::function<void(int, std::span<std::byte>)>;

/// Makes an auto-windowed thumbnail in true proportions, whose longer side has `side` pixels.
Thumbnail makeThumbnail(const VolumeHeader& header, int side, const RowReader& readRow);

/// Makes a thumbnail of the volume's middle slice.
Thumbnail makeThumbnail(VolumeReader& reader, int side);

}  // namespace vxs
