#pragma once

#include "cuda/runtime/buffer.hpp"

namespace vxs::cuda {

/// Copies tables from device memory to the host through pinned memory, which avoids the driver's
/// staging. Large tables such as histograms are mostly zeros, so a kernel sends only their non-zero
/// pages.
class TableReader {
 public:
  TableReader();

  /// Waits for `stream`, and copies `table`, which must be the start of an allocation.
  void read(const void* table, std::span<std::byte> contents, const Stream& stream);
  /// Reads up to a megabyte of counts, and zeroes them on the device.
  std::vector<std::int64_t> take(std::span<std::int64_t> table, const Stream& stream);

 private:
  /// Queues the copy of the non-zero pages, and zeroes them in `cleared` unless that is null.
  void sendPages(const void* table, void* cleared, std::size_t bytes, const Stream& stream);
  /// Waits for `sendPages`, and copies its pages into `contents`, which must be all zeros.
  void receivePages(std::span<std::byte> contents, const Stream& stream);

  /// Up to this size a plain copy is faster: on an H100 it adds 2 us to a launch and its wait,
  /// while the page kernel adds 4 us.
  static constexpr std::size_t kSmallBytes = 8192;
  static constexpr std::size_t kPageBytes = 1024;
  static constexpr std::size_t kPages = 1024;

  struct Staging {
    std::byte pages[kPages * kPageBytes];  // NOLINT(modernize-avoid-c-arrays)
    bool isWritten[kPages];                // NOLINT(modernize-avoid-c-arrays)
  };

  bool dependentLaunch_;
  PinnedBuffer<Staging> memory_;
  Staging& staging_ = memory_.reserve(1).front();
};

}  // namespace vxs::cuda
