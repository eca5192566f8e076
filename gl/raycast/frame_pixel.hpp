#pragma once

#include <cstdint>

namespace vxs::gl {

/// A pixel of a frame whose light has not converged, as a `FrameFilter` gets it.
struct alignas(16) FramePixel {
  // Half floats: premultiplied linear light before shadows, and opacity.
  std::uint16_t red;
  std::uint16_t green;
  std::uint16_t blue;
  std::uint16_t opacity;
  std::uint16_t shadow;  ///< The share of that light that is left, of 65,535. Here lies the noise.
  // The normal's parts in the picture's plane, of 127.
  std::int8_t normalRight;
  std::int8_t normalUp;
  float depth;  ///< In pixels, growing away from the viewer.
};

}  // namespace vxs::gl
