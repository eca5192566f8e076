#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace vxs {

/// Encodes 8-bit sRGB pixels, from the top row down, with 3 channels or with 4 for straight alpha.
std::string encodePng(int width, int height, std::span<const std::byte> pixels,
                      std::optional<int> dpi = {});
/// A `data:` URL that holds a PNG file.
std::string dataUrlOfPng(const std::string& png);

}  // namespace vxs
