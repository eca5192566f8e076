#pragma once

#include <cstdint>

namespace vxs::gl {

/// A pixel of a frame whose light has not converged, as a `FrameFilter` gets it.
struct alignas(16) FramePixel {
  // Half floats: premultiplied linear light before shadows, and opacity. For the path tracer,
  // the colour is the albedo, and is not premultiplied.
  std::uint16_t red;
  std::uint16_t green;
  std::uint16_t blue;
  std::uint16_t opacity;
  std::uint16_t shadow;  ///< The unshadowed fraction of the light, 0 to 65,535. This is noisy.
  // The normal's components in the image plane, scaled to -127..127.
  std::int8_t normalRight;
  std::int8_t normalUp;
  float depth;  ///< The depth in pixels, which grows away from the viewer.
};

/// The path tracer's radiance over the albedo.
struct alignas(16) Illumination {
  float red;
  float green;
  float blue;
  float meanSquare;  ///< The mean over the passes of the squared luminance.
};

}  // namespace vxs::gl
