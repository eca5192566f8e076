#pragma once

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

/// The host memory that could be taken now without swapping, in bytes.
std::size_t availableMemory();

}  // namespace vxs::cpu
