#pragma once

#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {

/// Two 16-bit voxels packed in one register: the `Lanes` type of the GPU's sorting networks.
struct Pair {
  unsigned bits;
};

__device__ inline Pair lesser(Pair a, Pair b) { return {__vminu2(a.bits, b.bits)}; }
__device__ inline Pair greater(Pair a, Pair b) { return {__vmaxu2(a.bits, b.bits)}; }

/// Packs the second voxel of `a` with the first voxel of `b`.
__device__ inline Pair straddle(Pair a, Pair b) { return {__byte_perm(a.bits, b.bits, 0x5432)}; }

}  // namespace vxs::cuda
