#pragma once

// Warp-level reduction and prefix sum. All threads of the warp must call these functions.
namespace vxs::cuda {

inline constexpr int kLanes = 32;

template <typename Integer>
__device__ Integer warpSum(Integer own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, own);
#else
#pragma unroll
  for (int reach = 1; reach < kLanes; reach *= 2) own += __shfl_xor_sync(~0U, own, reach);
  return own;
#endif
}

__device__ inline unsigned warpMax(unsigned own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, own);
#else
#pragma unroll
  for (int reach = 1; reach < kLanes; reach *= 2) own = max(own, __shfl_xor_sync(~0U, own, reach));
  return own;
#endif
}

/// Inclusive prefix sum: adds `own` over this lane and all earlier lanes.
__device__ inline unsigned warpInclusiveScan(unsigned own, int lane) {
#pragma unroll
  for (int reach = 1; reach < kLanes; reach *= 2) {
    const unsigned earlier = __shfl_up_sync(~0U, own, reach);
    own += lane >= reach ? earlier : 0;
  }
  return own;
}

}  // namespace vxs::cuda
