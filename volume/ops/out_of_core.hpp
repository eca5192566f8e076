#pragma once

#include "volume/ops/step.hpp"
#include "volume/streaming/streamer.hpp"

// Describes steps to the memory plan and to `Streamer`, which know nothing of steps themselves.
namespace vxs {

/// Returns the memory needed to hold a scan and run steps on it in core. The voxels need not be
/// loaded. A crop to a label is assumed to remove nothing, and labels that may overlap to need at
/// most one more layer.
MemoryRequirement inCoreRequirement(const Engine& engine, const Steps& steps, const Scan& source,
                                    const ResultRequirement& outputs = {});

/// Runs the steps out of core. Throws `OutOfMemory`, with what a step needs, if it cannot run
/// within the streamer's budget or if the images lie on several grids.
void applySteps(Streamer& streamer, const Steps& steps);

}  // namespace vxs
