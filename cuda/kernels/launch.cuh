#pragma once

#include <string>

#include "cuda/runtime/stream.hpp"
#include "volume/core/box.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define VXS_PROFILER_RANGES
#endif

namespace vxs::cuda {

struct LaunchShape {
  Int3 blocks;
  Int3 threads;
  std::size_t sharedBytes = 0;
  /// Uses programmatic dependent launch, which saves 2 us. The kernel must satisfy
  /// `supportsDependentLaunch`, and must begin with `awaitEarlierKernel`.
  bool dependentLaunch = false;
};

__device__ inline void awaitEarlierKernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Whether `kernel` was compiled with `awaitEarlierKernel`'s wait. A new GPU may run older PTX.
template <typename Kernel>
bool supportsDependentLaunch(Kernel* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "load this program's kernels");
  return attributes.ptxVersion >= 90;
}

/// Returns a grid of blocks of `threads` that has a thread for each of `items`.
inline LaunchShape covering(Int3 items, Int3 threads) {
  return {{ceilDiv(items.x, threads.x), ceilDiv(items.y, threads.y), ceilDiv(items.z, threads.z)},
          threads};
}

/// The calling thread's item in a launch made by `covering`.
__device__ inline Int3 threadItem() {
  return {static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
          static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
          static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z)};
}

/// Converts a linear index to a position in `items`, x fastest. Past the end, z is out of range.
__device__ inline Int3 itemNumber(int number, Int3 items) {
  const unsigned row = static_cast<unsigned>(number) / items.x;
  return {static_cast<int>(number - row * items.x), static_cast<int>(row % items.y),
          static_cast<int>(row / items.y)};
}

__device__ inline int threadInBlock() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}
__device__ inline int threadsInBlock() {
  return static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
}

/// The number of multiprocessors on the calling thread's device.
inline int multiprocessorCount() {
  int device = 0;
  int count = 0;
  check(cudaGetDevice(&device), "describe the GPU");
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device), "describe the GPU");
  return count;
}

/// Launches a kernel; all launches go through here. `label` names it in errors and in profilers.
template <typename... Parameters, typename... Arguments>
void launch(const char* label, void (*kernel)(Parameters...), const LaunchShape& shape,
            const Stream& stream, const Arguments&... arguments) {
  const auto dimensions = [](Int3 size) { return dim3(size.x, size.y, size.z); };
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dimensions(shape.blocks),
                                  dimensions(shape.threads),
                                  shape.sharedBytes,
                                  stream.handle(),
                                  &early,
                                  shape.dependentLaunch ? 1U : 0U};
#ifdef VXS_PROFILER_RANGES
  nvtxRangePushA(label);
#endif
  cudaLaunchKernelEx(&config, kernel, arguments...);
#ifdef VXS_PROFILER_RANGES
  nvtxRangePop();
#endif
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    check(status, std::string("launch the ") + label);
  }
}

}  // namespace vxs::cuda
