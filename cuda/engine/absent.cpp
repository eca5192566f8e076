// This stub replaces the CUDA engine in a build without a CUDA toolkit.

#include "cuda/engine/cuda.hpp"

namespace vxs::cuda {
namespace {

constexpr const char* kProblem =
    "This program was built without CUDA. With an NVIDIA driver installed, scripts/run fetches a "
    "toolkit and builds it again.";

}  // namespace

Probe probe(int /*turn*/) {
  Probe found;
  found.problem = kProblem;
  return found;
}

std::unique_ptr<Engine> makeEngine(const Device& /*device*/) { throw Error(kProblem); }
Device deviceAt(int /*index*/) { throw Error(kProblem); }
void makeCurrent(int /*index*/) { throw Error(kProblem); }
std::uintptr_t streamOf(const Engine& /*engine*/) { throw Error(kProblem); }
std::shared_ptr<void> allocateForExport(std::size_t /*bytes*/) { throw Error(kProblem); }

}  // namespace vxs::cuda
