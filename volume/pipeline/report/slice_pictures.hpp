#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/state.hpp"
#include "volume/pipeline/report/page.hpp"

namespace vxs::report {

/// Adds three slices of the scan through `centre` with the labels over them, and one of each of
/// the first other images. They are sampled on the engine, so a report needs no OpenGL.
void addSlicePictures(Page& page, const ExecutionContext& context, const State& state,
                      const glm::dvec3& centre);
/// One PNG of those three slices side by side, through the middle of the scan.
std::string pngOfSlices(const ExecutionContext& context, const State& state);

}  // namespace vxs::report
