#pragma once

#include "cuda/engine/cuda.hpp"
#include "gl/core/frame_filter.hpp"

namespace vxs::cuda {

/// Returns a factory of denoisers for OpenGL contexts on `device`. Each maps the frame's pixel
/// buffer, smooths its lighting within surfaces, and copies the result into the displayed texture.
gl::FrameFilterFactory denoiserOn(const Device& device);

}  // namespace vxs::cuda
