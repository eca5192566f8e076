#pragma once

#include <filesystem>
#include <memory>

#include "volume/engine/engine.hpp"

namespace vxs::cpu {

/// The engine for machines without CUDA: host memory, all cores, vector instructions.
std::unique_ptr<Engine> makeEngine();
/// The same with no shortcut, and with each portable kernel as it is written: the reference for
/// the faster forms.
std::unique_ptr<Engine> makePortableEngine();

/// Such as `8 threads, AVX2`.
std::string describeProcessor();

/// The host memory that could be taken now without swapping, in bytes, within the limit of a
/// container, a Slurm job or `ulimit`. `root` holds /proc and /sys.
std::size_t availableMemory(const std::filesystem::path& root = "/");

}  // namespace vxs::cpu
