#pragma once

#include <filesystem>
#include <memory>

#include "volume/compute/engine.hpp"

namespace vxs::cpu {

/// The engine for machines without CUDA: host memory, all cores, vector instructions.
std::unique_ptr<Engine> makeEngine();

/// A CPU engine that runs only the kernels' reference implementations, to test the optimised ones.
std::unique_ptr<Engine> makeReferenceEngine();

/// Describes the CPU for the user, such as `8 threads, AVX2`.
std::string describeProcessor();

/// The host memory that could be taken now without swapping, in bytes, within the limit of a
/// container, a Slurm job or `ulimit`. `root` holds /proc and /sys.
std::size_t availableMemory(const std::filesystem::path& root = "/");

}  // namespace vxs::cpu
