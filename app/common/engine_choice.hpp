#pragma once

#include "gl/textures/presenter.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::app {

struct EngineOptions {
  enum class Choice { Auto, Cuda, Cpu };

  Choice choice = Choice::Auto;
  bool interop = true;
  /// The limit on host memory and on GPU memory, each. By default all free memory may be used.
  std::optional<std::uint64_t> memory = {};
  Path scratch = {};  ///< The folder for spill files; empty for the temporary folder.
  int gpuTurn = 0;    ///< Selects among several GPUs; it is passed to `cuda::probe`.
};

// Both functions create the fastest working engine that `options` allow, for the calling thread.
// They throw an `Error` only if CUDA was demanded and is unavailable.

/// Chooses an engine for processing without drawing. The result has no presenter.
gl::Backend chooseEngine(const EngineOptions& options);

/// Chooses an engine, with a presenter that hands its volumes to the current OpenGL context.
gl::Backend chooseDrawingEngine(const EngineOptions& options);

}  // namespace vxs::app
