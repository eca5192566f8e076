#include "cuda/runtime/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include "volume/core/error.hpp"

namespace vxs::cuda {

void check(cudaError_t status, std::string_view attempt) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const std::string message =
      fmt::format("CUDA could not {}: {}", attempt, cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  constexpr auto kContained = static_cast<cudaError_t>(226);  // CUDA 12.0 has no name for it
  // These errors are sticky: they leave the CUDA context unusable for the rest of the process.
  constexpr std::array kStickyErrors{cudaErrorAssert,
                                     cudaErrorECCUncorrectable,
                                     cudaErrorHardwareStackError,
                                     cudaErrorIllegalAddress,
                                     cudaErrorIllegalInstruction,
                                     cudaErrorInvalidAddressSpace,
                                     cudaErrorInvalidPc,
                                     cudaErrorLaunchFailure,
                                     cudaErrorLaunchTimeout,
                                     cudaErrorMisalignedAddress,
                                     cudaErrorExternalDevice,
                                     cudaErrorMpsClientTerminated,
                                     kContained};
  if (std::ranges::count(kStickyErrors, status) == 0) throw Error(message);
  throw Error(message +
              ".\nThe GPU cannot be used until Voxelsmith is started again, if need be with "
              "--engine cpu. A window can still save its steps, and offers them back.");
}

}  // namespace vxs::cuda
