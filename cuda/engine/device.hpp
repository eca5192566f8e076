#pragma once

#include "cuda/engine/cuda.hpp"

namespace vxs::cuda {

/// Makes GPU `index` current on the calling thread. Throws an `Error` if it cannot run the kernels.
Device selectDevice(int index);

/// The order in which to try GPUs with these compute capabilities: those that are new enough,
/// rotated by `turn`. If none is, returns all of them, so that there is an error to report.
std::vector<int> deviceSearchOrder(const std::vector<int>& capabilities, int turn);

/// Why a driver cannot run this program, or nothing if it can.
std::optional<std::string> driverProblem(Version runtime, Version driver,
                                         const std::string& release);

}  // namespace vxs::cuda
