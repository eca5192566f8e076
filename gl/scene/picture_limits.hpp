#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/vec2.hpp>

namespace vxs::gl {

// Picture sizes are limited because the tiles are assembled in host memory.
inline constexpr int kMaxPictureSide = 65535;
inline constexpr std::int64_t kMaxPicturePixels = 500'000'000;
/// Numbered pictures are limited because every frame's file stays open until the last is written.
inline constexpr int kMaxNumberedPictures = 720;
inline constexpr int kMaxMovieFrames = 100'000;
/// The longest side that the levels of H.264 allow.
inline constexpr int kMaxMovieSide = 8192;
/// The most passes that a movie's frame gets by default.
inline constexpr int kMoviePasses = 128;

inline bool isPictureSize(glm::ivec2 size) {
  return std::min(size.x, size.y) >= 1 && std::max(size.x, size.y) <= kMaxPictureSide &&
         std::int64_t{size.x} * size.y <= kMaxPicturePixels;
}

}  // namespace vxs::gl
