#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace vxs {

enum class Compressor { None, Blosc, Zstd, Gzip, Zlib, Lzf };

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

/// Memory that is not cleared, so that a size from a header costs nothing until data fills it.
class Buffer {
 public:
  /// Returns a span of `bytes` bytes. The buffer's earlier contents may be lost.
  std::span<std::byte> resize(std::size_t bytes);

 private:
  std::unique_ptr<std::byte, void (*)(void*)> bytes_{nullptr, std::free};
  std::size_t capacity_ = 0;
};

/// Decompresses a chunk, of which only the `wanted` part need be filled in. Returns false if it is
/// damaged or does not have exactly the size of `out`.
bool unpack(Compressor compressor, std::span<const std::byte> in, std::span<std::byte> out,
            ByteRange wanted);

}  // namespace vxs
