#pragma once

#include "cuda/engine/cuda.hpp"
#include "gl/textures/presenter.hpp"

namespace vxs::cuda {

/// CUDA-OpenGL interop: an engine whose volumes are OpenGL textures, and a presenter that hands
/// them to the views without a copy.
struct Interop {
  Device device;
  std::unique_ptr<Engine> engine;
  std::unique_ptr<gl::Presenter> presenter;
};

/// Uses the GPU that drives the current OpenGL context, which must stay current on this thread.
/// Throws an `Error` with the reason if CUDA cannot map that context's textures.
Interop makeInterop();

}  // namespace vxs::cuda
