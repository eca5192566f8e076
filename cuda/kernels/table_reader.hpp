#pragma once

#include "cuda/runtime/buffer.hpp"

namespace vxs::cuda {

/// Brings tables from device memory to the host. They land in pinned memory, which spares them the
/// driver's own staging. Large ones are mostly zeros, as a histogram is, so a kernel sends just
/// their other pages.
class TableReader {
 public:
  TableReader();

  /// After the work in `stream`, for which it waits. `table` starts an allocation.
  void read(const void* table, std::span<std::byte> contents, const Stream& stream);
  /// The same for up to a megabyte of counts, which it leaves at zero.
  std::vector<std::int64_t> take(std::span<std::int64_t> table, const Stream& stream);

 private:
  /// Zeroes them in `cleared`, if that is not null.
  void sendPages(const void* table, void* cleared, std::size_t bytes, const Stream& stream);
  /// Waits for them. `contents` must be zeros.
  void receivePages(std::span<std::byte> contents, const Stream& stream);

  /// Up to here a copy is sooner done: on an H100 it adds 2 us to a launch and its wait, and the
  /// kernel 4.
  static constexpr std::size_t kSmallBytes = 8192;
  static constexpr std::size_t kPageBytes = 1024;
  static constexpr std::size_t kPages = 1024;

  struct Landing {
    std::byte pages[kPages * kPageBytes];  // NOLINT(modernize-avoid-c-arrays)
    bool isWritten[kPages];                // NOLINT(modernize-avoid-c-arrays)
  };

  bool startsEarly_;
  PinnedBuffer<Landing> memory_;
  Landing& landing_ = memory_.reserve(1).front();
};

}  // namespace vxs::cuda
