#pragma once

#include "app/common/request.hpp"

// The commands of `voxelsmith-cli`. Each prints its result, and throws an `Error` if it fails.
namespace vxs::app {

void runInfo(const Request& request, Progress& progress);
void runProcess(const Request& request, Progress& progress);
void runBatch(const Request& request, Progress& progress);
void runPhantom(const Request& request, Progress& progress);
void runRender(const Request& request, Progress& progress);
void runOps(const Request& request, Progress& progress);
void runFormats(const Request& request, Progress& progress);
void runDoctor(const Request& request, Progress& progress);

}  // namespace vxs::app
