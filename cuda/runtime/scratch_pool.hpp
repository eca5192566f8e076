#pragma once

#include <memory>
#include <span>

#include "cuda/runtime/stream.hpp"

namespace vxs::cuda {

/// Device memory that is taken and given back in the order of one stream, with no wait. A step
/// needs many pieces, and `cudaMalloc` would take longer than its kernels.
class ScratchPool {
 public:
  /// It keeps up to `keptBytes` of free memory from other uses.
  ScratchPool(int device, std::size_t keptBytes, const Stream& stream);
  ScratchPool(const ScratchPool&) = delete;
  ScratchPool& operator=(const ScratchPool&) = delete;
  ~ScratchPool();

  /// It must be dropped before the pool is. Throws `OutOfMemory`.
  std::shared_ptr<void> allocate(std::size_t bytes);
  std::shared_ptr<void> copyOf(std::span<const std::byte> table);
  /// Gives back all that is free.
  void trim();

 private:
  /// Null on a device that has no pools, such as some virtual ones.
  cudaMemPool_t pool_ = nullptr;
  const Stream& stream_;
};

}  // namespace vxs::cuda
