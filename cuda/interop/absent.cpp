// This stub replaces CUDA-OpenGL interop in a build without a CUDA toolkit.

#include "cuda/interop/denoiser.hpp"
#include "cuda/interop/interop.hpp"

namespace vxs::cuda {

Interop makeInterop() { throw Error(probe().problem); }

gl::FrameFilterFactory denoiserOn(const Device& /*device*/) { return {}; }

}  // namespace vxs::cuda
