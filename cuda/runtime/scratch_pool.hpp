#pragma once

#include <memory>
#include <span>

#include "cuda/runtime/stream.hpp"

namespace vxs::cuda {

/// A stream-ordered allocator of device memory, which needs no synchronisation. A step makes many
/// allocations, and `cudaMalloc` would take longer than its kernels.
class ScratchPool {
 public:
  /// The pool keeps up to `keptBytes` of freed memory instead of returning it to the driver.
  ScratchPool(int device, std::size_t keptBytes, const Stream& stream);
  ScratchPool(const ScratchPool&) = delete;
  ScratchPool& operator=(const ScratchPool&) = delete;
  ~ScratchPool();

  /// The returned memory must be released before the pool is destroyed. Throws `OutOfMemory`.
  std::shared_ptr<void> allocate(std::size_t bytes);
  std::shared_ptr<void> copyOf(std::span<const std::byte> table);
  /// Returns all unused memory to the driver.
  void trim();

 private:
  /// The pool is null on a GPU that has no memory pools, such as some virtual GPUs.
  cudaMemPool_t pool_ = nullptr;
  const Stream& stream_;
};

}  // namespace vxs::cuda
