#pragma once

#include "cuda/cuda.hpp"
#include "gl/raycast/frame_filter.hpp"

namespace vxs::cuda {

/// Filters for frames of OpenGL contexts that `device` drives. Each maps the frame's pixel buffer,
/// smooths its shadows within surfaces, and copies the result into the texture that is shown.
gl::FrameFilterFactory denoiserOn(const Device& device);

}  // namespace vxs::cuda
