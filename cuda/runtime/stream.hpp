#pragma once

#include <span>
#include <vector>

#include "cuda/runtime/check.hpp"

namespace vxs::cuda {

/// Owns a non-blocking CUDA stream. Only one thread may use it at a time.
class Stream {
 public:
  Stream() { check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "make a stream"); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    if (!uploading_.empty()) cudaStreamSynchronize(handle_);
    cudaStreamDestroy(handle_);
  }

  cudaStream_t handle() const { return handle_; }
  void wait() const {
    check(cudaStreamSynchronize(handle_), "finish its work");
    uploading_.clear();
  }

  /// Copies host `bytes` to the device in stream order. The caller may change or free them at once,
  /// which `cudaMemcpyAsync` does not promise. Small uploads rarely block.
  void upload(void* target, std::span<const std::byte> bytes) const {
    constexpr std::size_t kStagingBytes = std::size_t{256} * 1024;
    uploading_.reserve(kStagingBytes);  // never reallocate: queued copies point into it
    const std::size_t used = uploading_.size();
    const bool fits = used + bytes.size() <= kStagingBytes;
    if (fits) uploading_.insert(uploading_.end(), bytes.begin(), bytes.end());
    check(cudaMemcpyAsync(target, fits ? uploading_.data() + used : bytes.data(), bytes.size(),
                          cudaMemcpyHostToDevice, handle_),
          "copy a table");
    if (!fits) wait();
  }

 private:
  cudaStream_t handle_ = nullptr;
  /// Copies of the bytes uploaded since the last `wait`, which must outlive their transfers.
  mutable std::vector<std::byte> uploading_;
};

}  // namespace vxs::cuda
