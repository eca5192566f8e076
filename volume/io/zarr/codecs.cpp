#include "volume/io/zarr/codecs.hpp"

#include <blosc.h>
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "volume/core/text.hpp"

namespace vxs::zarr {
namespace {

using Bytes = std::span<const std::byte>;

/// Slicing-by-8 tables for CRC-32C: `[n][b]` is the remainder of byte `b` and `n` zero bytes.
constexpr auto kCrcTables = [] {
  constexpr std::uint32_t kCastagnoli = 0x82F63B78;
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t rest = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) rest = (rest >> 1) ^ ((rest & 1) * kCastagnoli);
      table[byte] = rest;
    }
  }
  return tables;
}();

std::uint32_t crc32c(Bytes bytes) {
  std::uint32_t crc = ~0U;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof(word));
    word ^= crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= kCrcTables[7 - i][(word >> (8 * i)) & 0xFF];
  }
  for (const std::byte byte : bytes)
    crc = (crc >> 8) ^ kCrcTables[0][(crc ^ std::to_integer<std::uint32_t>(byte)) & 0xFF];
  return ~crc;
}

Bytes withoutChecksums(Bytes bytes, std::size_t count, const Path& file) {
  for (; count > 0; --count) {
    if (bytes.size() < kChecksumBytes) throw FileError(file, "the chunk is truncated");
    std::uint32_t expected = 0;
    std::memcpy(&expected, bytes.last(kChecksumBytes).data(), kChecksumBytes);
    bytes = bytes.first(bytes.size() - kChecksumBytes);
    if (crc32c(bytes) != expected)
      throw FileError(file, "the chunk is damaged: its CRC-32C checksum does not match");
  }
  return bytes;
}

}  // namespace

Bytes Decoder::decode(InputFile& file, ByteRange stored, const Codecs& codecs, std::size_t bytes,
                      ByteRange wanted) {
  const bool compressed = codecs.compressor != Compressor::None;
  // Reject implausible stored sizes: no compressor makes data much longer.
  if (compressed ? stored.length > bytes + bytes / 4 + (1 << 16)
                 : stored.length != bytes + codecs.outerChecksums * kChecksumBytes) {
    throw FileError(file.path(), fmt::format("the chunk is damaged: it has {} bytes for {} of data",
                                             stored.length, bytes));
  }
  if (!compressed && codecs.outerChecksums == 0) {
    const auto part = stored_.resize(wanted.length);
    file.read(stored.offset + wanted.offset, part);
    return part;
  }
  const auto all = stored_.resize(stored.length);
  file.read(stored.offset, all);
  Bytes data = withoutChecksums(all, codecs.outerChecksums, file.path());
  if (compressed) {
    const auto out = decoded_.resize(bytes + codecs.innerChecksums * kChecksumBytes);
    const ByteRange needed = codecs.innerChecksums > 0 ? ByteRange{0, out.size()} : wanted;
    if (!unpack(codecs.compressor, data, out, needed)) {
      throw FileError(file.path(),
                      fmt::format("the chunk is damaged: it does not unpack to {} bytes", bytes));
    }
    data = withoutChecksums(out, codecs.innerChecksums, file.path());
  }
  return data.subspan(wanted.offset, wanted.length);
}

Bytes compressWithBlosc(Bytes chunk, std::size_t sampleBytes, Buffer& buffer) {
  // Blosc's default block at this level is 64 KiB, with which Zstandard compresses less well.
  constexpr std::size_t kBlockBytes = 1 << 18;
  const auto out = buffer.resize(chunk.size() + BLOSC_MAX_OVERHEAD);
  const int bytes =
      blosc_compress_ctx(kBloscLevel, BLOSC_SHUFFLE, sampleBytes, chunk.size(), chunk.data(),
                         out.data(), out.size(), kBloscCompressor, kBlockBytes, 1);
  if (bytes <= 0) throw Error("cannot write Zarr: the Blosc library fails to use Zstandard");
  return out.first(bytes);
}

}  // namespace vxs::zarr
