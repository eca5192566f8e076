#include "volume/model/host_volume.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstdlib>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

}  // namespace

void* allocateAligned(std::size_t bytes) {
  // Small blocks are not aligned: glibc cannot reuse a freed block for an aligned request of the
  // same size, so repeated allocation would make the heap grow without end.
  if (bytes < kHugePage) return std::malloc(std::max<std::size_t>(bytes, 1));
  // Huge pages spare fresh memory one page fault for every 4 KiB that a filter writes.
  void* memory = nullptr;
  if (posix_memalign(&memory, kHugePage, bytes) != 0) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

HostVolume::HostVolume(Int3 size, VoxelType type) : size_(size), type_(type) {
  const std::size_t bytes = length({0, size.z});
  memory_.reset(static_cast<std::byte*>(allocateAligned(bytes)));
  if (!memory_) {
    throw OutOfMemory(fmt::format("out of memory: a volume of {} voxels needs {}", formatSize(size),
                                  formatBytes(bytes)));
  }
}

void prefaultPages(std::span<std::byte> memory) {
  tbb::parallel_for(std::size_t{0}, memory.size(), kHugePage,
                    [&](std::size_t i) { memory[i] = {}; });
}

void copyBytes(std::span<const std::byte> from, std::span<std::byte> to) {
  tbb::parallel_for(std::size_t{0}, from.size(), kHugePage, [&](std::size_t first) {
    std::copy_n(&from[first], std::min(kHugePage, from.size() - first), &to[first]);
  });
}

void HostVolume::Free::operator()(std::byte* memory) const { std::free(memory); }

}  // namespace vxs
