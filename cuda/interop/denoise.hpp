#pragma once

#include "cuda/runtime/stream.hpp"
#include "gl/core/frame_pixel.hpp"
#include "volume/core/box.hpp"

namespace vxs::cuda {

/// A texel of `GL_RGBA16F`.
struct alignas(8) HalfColour {
  std::uint16_t red;
  std::uint16_t green;
  std::uint16_t blue;
  std::uint16_t opacity;
};

/// Writes the colours of `frame`, an average of `passes` passes, multiplied by its denoised
/// shadows. `scratch` must hold two floats per pixel.
void denoise(const gl::FramePixel* frame, Int3 size, int passes, float* scratch, HalfColour* result,
             const Stream& stream);

/// Writes the albedo of a path-traced `frame`, multiplied by the denoised `gl::Illumination` that
/// follows the pixels. `scratch` must hold two entries per pixel.
void denoiseIllumination(const gl::FramePixel* frame, Int3 size, int passes,
                         gl::Illumination* scratch, HalfColour* result, const Stream& stream);

}  // namespace vxs::cuda
