#pragma once

#include "volume/io/common/decompression.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::zarr {

/// How the bytes of a chunk are stored.
struct Codecs {
  std::size_t innerChecksums = 0;  ///< How many CRC-32Cs are appended before compressing.
  Compressor compressor = Compressor::None;
  std::size_t outerChecksums = 0;  ///< How many CRC-32Cs are appended after any compression.
};

inline constexpr std::size_t kChecksumBytes = 4;

/// Decodes chunks, reusing its buffers from one chunk to the next.
class Decoder {
 public:
  /// The `wanted` part of a chunk of `bytes` bytes that is `stored` in `file`. It is valid until
  /// the next call. Throws a `FileError` if the chunk is damaged or of another size.
  std::span<const std::byte> decode(InputFile& file, ByteRange stored, const Codecs& codecs,
                                    std::size_t bytes, ByteRange wanted);

 private:
  Buffer stored_;
  Buffer decoded_;
};

inline constexpr const char* kBloscCompressor = "zstd";
inline constexpr int kBloscLevel = 1;

/// Compresses with byte shuffle, `kBloscCompressor` and `kBloscLevel`. The result lies in `buffer`.
std::span<const std::byte> compressWithBlosc(std::span<const std::byte> chunk,
                                             std::size_t sampleBytes, Buffer& buffer);

}  // namespace vxs::zarr
