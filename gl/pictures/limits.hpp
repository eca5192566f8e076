#pragma once

#include <cstdint>

namespace vxs::gl {

// A picture is put together in host memory.
inline constexpr int kLongestPictureSide = 65535;
inline constexpr std::int64_t kMostPicturePixels = 500'000'000;
/// Their files are all open until the last is done.
inline constexpr int kMostTurntableFrames = 720;

}  // namespace vxs::gl
