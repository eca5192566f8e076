#pragma once

#include "gl/textures/presenter.hpp"
#include "volume/pipeline/job_spec.hpp"

namespace vxs::app {

// Both functions create the fastest working engine that `options` allow, for the calling thread.
// They throw an `Error` only if CUDA was demanded and is unavailable.

/// Chooses an engine for processing without drawing. The result has no presenter.
gl::Backend chooseEngine(const EngineOptions& options);

/// Chooses an engine, with a presenter that hands its volumes to the current OpenGL context.
gl::Backend chooseDrawingEngine(const EngineOptions& options);

}  // namespace vxs::app
