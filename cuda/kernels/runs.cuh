#pragma once

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"
#include "volume/compute/kernels/bit_mask.hpp"

// For kernels in which each thread handles eight voxels along x, which is a `Run`.
namespace vxs::cuda {

inline constexpr Int3 kRunThreads{8, 8, 4};

inline LaunchShape coveringRuns(const Box& box) { return covering(runsOf(box), kRunThreads); }

/// Returns the byte of `mask` that holds the eight voxels from `at`.
__device__ inline std::uint8_t& bitsOfRun(const kernels::MaskView& mask, Int3 at) {
  return reinterpret_cast<std::uint8_t*>(
      &mask.words[kernels::wordOf(at)])[at.x / kRun % (kernels::kWordBits / kRun)];
}

}  // namespace vxs::cuda
