#pragma once

#include <cstdint>

namespace vxs::gl {

// Picture sizes are limited because the tiles are assembled in host memory.
inline constexpr int kMaxPictureSide = 65535;
inline constexpr std::int64_t kMaxPicturePixels = 500'000'000;
/// The frame count is limited because every frame's file stays open until the last is written.
inline constexpr int kMaxTurntableFrames = 720;

}  // namespace vxs::gl
