#pragma once

#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"
#include "volume/compute/kernels/denoisers.hpp"

namespace vxs::cuda {

inline constexpr float kLog2OfE = 1.44269504F;

/// 2^x in one instruction of the special function unit, within 2 units in the last place.
__device__ inline float powerOfTwo(float x) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
}

/// Copies `box` of a volume into shared memory as floats, in rows of `pitch`, with the edge
/// repeated. The whole block must call it.
__device__ inline void loadTile(float* tile, int pitch, const NumberTexture& volume,
                                const Box& box) {
  const int plane = pitch * box.size.y;
  for (int place = threadInBlock(); place < plane; place += threadsInBlock()) {
    const Int3 first = box.origin + Int3{place % pitch, place / pitch, 0};
    if (first.x >= box.end().x) continue;
#pragma unroll 4
    for (int z = 0; z < box.size.z; ++z) tile[z * plane + place] = volume(first + Int3{0, 0, z});
  }
  __syncthreads();
}

/// The position of the calling block's first voxel, if each block covers `tile` voxels of `box`.
__device__ inline Int3 cornerOfBlock(const Box& box, Int3 tile) {
  return box.origin + Int3{static_cast<int>(blockIdx.x) * tile.x,
                           static_cast<int>(blockIdx.y) * tile.y,
                           static_cast<int>(blockIdx.z) * tile.z};
}

void launchBilateral(const kernels::Bilateral& kernel, const Launch& run);
void launchNonLocalMeans(const kernels::NonLocalMeans& kernel, const Arrays& arrays,
                         const Box& items, const Stream& stream);

}  // namespace vxs::cuda
