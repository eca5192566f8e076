#include <algorithm>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/table_reader.hpp"

namespace vxs::cuda {
namespace {

/// Copies the non-zero pages of `table` to mapped host memory, with one block per page.
__global__ void copyNonZeroPagesKernel(const unsigned* table, unsigned* cleared, int words,
                                       unsigned* staging, bool* isWritten) {
  awaitEarlierKernel();
  const int index = threadItem().x;
  const unsigned word = index < words ? table[index] : 0;
  if (!__syncthreads_or(word != 0)) return;
  if (index < words) staging[index] = word;
  if (word != 0 && cleared != nullptr) cleared[index] = 0;
  if (threadIdx.x == 0) isWritten[blockIdx.x] = true;
}

}  // namespace

TableReader::TableReader() : dependentLaunch_(supportsDependentLaunch(copyNonZeroPagesKernel)) {}

void TableReader::read(const void* table, std::span<std::byte> contents, const Stream& stream) {
  const std::size_t bytes = contents.size();
  if (bytes > kSmallBytes && bytes <= sizeof(Staging::pages) && bytes % sizeof(unsigned) == 0) {
    sendPages(table, nullptr, bytes, stream);
    std::ranges::fill(contents, std::byte{0});  // the fill overlaps with the kernel
    return receivePages(contents, stream);
  }
  std::byte* target = bytes <= kSmallBytes ? staging_.pages : contents.data();
  check(cudaMemcpyAsync(target, table, bytes, cudaMemcpyDeviceToHost, stream.handle()),
        "read a table");
  stream.wait();
  if (target != contents.data()) std::copy_n(target, bytes, contents.data());
}

std::vector<std::int64_t> TableReader::take(std::span<std::int64_t> table, const Stream& stream) {
  sendPages(table.data(), table.data(), table.size_bytes(), stream);
  std::vector<std::int64_t> counts(table.size());
  receivePages(std::as_writable_bytes(std::span(counts)), stream);
  return counts;
}

void TableReader::sendPages(const void* table, void* cleared, std::size_t bytes,
                            const Stream& stream) {
  Staging* mapped = nullptr;
  check(cudaHostGetDevicePointer(&mapped, &staging_, 0), "read a table");
  const auto words = static_cast<int>(bytes / sizeof(unsigned));
  LaunchShape shape = covering({words, 1, 1}, {kPageBytes / sizeof(unsigned), 1, 1});
  shape.dependentLaunch = dependentLaunch_;
  std::fill_n(staging_.isWritten, shape.blocks.x, false);
  launch("reading of a table", copyNonZeroPagesKernel, shape, stream,
         static_cast<const unsigned*>(table), static_cast<unsigned*>(cleared), words,
         reinterpret_cast<unsigned*>(mapped->pages), &mapped->isWritten[0]);
}

void TableReader::receivePages(std::span<std::byte> contents, const Stream& stream) {
  stream.wait();
  for (std::size_t first = 0; first < contents.size(); first += kPageBytes) {
    if (staging_.isWritten[first / kPageBytes]) {
      std::copy_n(staging_.pages + first, std::min(kPageBytes, contents.size() - first),
                  &contents[first]);
    }
  }
}

}  // namespace vxs::cuda
