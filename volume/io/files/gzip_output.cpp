// libdeflate is three times as fast as zlib and, unlike ISA-L, always gives the same bytes. But it
// only makes whole streams. So the data is cut into chunks that are short enough to become one
// block each, and each block is then changed to let another follow it.

#include "volume/io/files/gzip_output.hpp"

#include <libdeflate.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

namespace vxs {
namespace {

constexpr std::size_t kChunkBytes = 1 << 15;

class BitReader {
 public:
  explicit BitReader(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  /// Reads `count` bits, least significant first.
  unsigned read(int count) {
    unsigned bits = 0;
    for (int i = 0; i < count; ++i, ++position_)
      bits |= (bytes_[position_ / 8] >> position_ % 8 & 1U) << i;
    return bits;
  }

 private:
  std::span<const std::uint8_t> bytes_;
  std::size_t position_ = 0;
};

/// Returns the canonical Huffman code of `symbol`: codes are assigned by length, then by symbol.
unsigned huffmanCode(std::span<const unsigned> lengths, std::size_t symbol) {
  const unsigned own = lengths[symbol];
  unsigned code = 0;
  for (std::size_t other = 0; other < lengths.size(); ++other) {
    const unsigned length = lengths[other];
    if (length != 0 && std::pair(length, other) < std::pair(own, symbol))
      code += 1U << (own - length);
  }
  return code;
}

/// Reads the literal/length code lengths from a dynamic block's header, after its first 3 bits.
std::vector<unsigned> readCodeLengths(BitReader& bits) {
  const std::size_t count = 257 + bits.read(5);
  bits.read(5);  // skip the count of distance codes, whose lengths come last

  // The lengths are themselves written in a Huffman code, of at most 7 bits.
  constexpr std::array kOrder{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  std::array<unsigned, kOrder.size()> ownLengths{};
  for (const int symbol : std::span(kOrder).first(4 + bits.read(4)))
    ownLengths.at(symbol) = bits.read(3);
  std::array<std::optional<unsigned>, 256> symbolOf;  // indexed by the code with a 1 bit in front
  for (unsigned symbol = 0; symbol < ownLengths.size(); ++symbol) {
    if (const unsigned length = ownLengths.at(symbol); length != 0)
      symbolOf.at(1U << length | huffmanCode(ownLengths, symbol)) = symbol;
  }

  std::vector<unsigned> lengths;
  while (lengths.size() < count) {
    unsigned code = 1;
    while (!symbolOf.at(code)) code = code << 1 | bits.read(1);
    const unsigned symbol = symbolOf.at(code).value();
    if (symbol < 16) {
      lengths.push_back(symbol);
    } else if (symbol == 16) {
      lengths.insert(lengths.end(), 3 + bits.read(2), lengths.back());
    } else {
      lengths.insert(lengths.end(), symbol == 17 ? 3 + bits.read(3) : 11 + bits.read(7), 0);
    }
  }
  lengths.resize(count);
  return lengths;
}

/// How many zero bits fill the last byte of a valid deflate stream (RFC 1951), found without
/// inflating it. Nothing unless the stream is one block with its own Huffman codes, whose end code
/// has a bit set.
std::optional<int> paddingOfOnlyBlock(std::span<const std::uint8_t> stream) {
  constexpr unsigned kLastWithOwnCodes = 0b101;
  constexpr std::size_t kEndSymbol = 256;
  BitReader bits(stream);
  if (stream.empty() || bits.read(3) != kLastWithOwnCodes) return std::nullopt;
  const unsigned endCode = huffmanCode(readCodeLengths(bits), kEndSymbol);
  if (endCode == 0) return std::nullopt;
  // After the stream's last 1 come the rest of the end code, and then the padding.
  int zeros = 0;
  auto byte = stream.rbegin();
  for (; *byte == 0; ++byte) zeros += 8;
  return zeros + std::countl_zero(*byte) - std::countr_zero(endCode);
}

class DeflateBlockEncoder {
 public:
  DeflateBlockEncoder() {
    if (!compressor_) throw std::bad_alloc();
    deflate(kZeros, deflatedZeros_);
  }

  /// Appends deflate blocks for `chunk` that are not marked as last, and that end on a byte.
  void append(std::span<const std::byte> chunk, std::string& out) {
    // Much of a volume of labels is empty.
    if (chunk.size() == kChunkBytes && std::memcmp(chunk.data(), kZeros.data(), kChunkBytes) == 0) {
      out += deflatedZeros_;
    } else {
      deflate(chunk, out);
    }
  }

 private:
  static constexpr std::array<std::byte, kChunkBytes> kZeros{};

  void deflate(std::span<const std::byte> chunk, std::string& out) {
    constexpr unsigned kLastBlock = 1;
    const std::size_t length = libdeflate_deflate_compress(
        compressor_.get(), chunk.data(), chunk.size(), block_.data(), chunk.size());
    const auto padding = paddingOfOnlyBlock({block_.data(), length});
    if (!padding) {  // the chunk is short, or does not compress
      out += '\0';
      return appendStored(chunk, out);
    }
    block_[0] ^= kLastBlock;
    out.append(reinterpret_cast<const char*>(block_.data()), length);
    // An empty stored block restores byte alignment. Its header is three zero bits.
    if (*padding < 3) out += '\0';
    appendStored({}, out);
  }

  static void appendStored(std::span<const std::byte> bytes, std::string& out) {
    const std::array lengths{static_cast<std::uint16_t>(bytes.size()),
                             static_cast<std::uint16_t>(~bytes.size())};
    out.append(reinterpret_cast<const char*>(lengths.data()), sizeof(lengths));
    out.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{
      libdeflate_alloc_compressor(1), libdeflate_free_compressor};
  std::vector<std::uint8_t> block_ = std::vector<std::uint8_t>(kChunkBytes);
  std::string deflatedZeros_;
};

struct DeflatedBatch {
  std::string deflated;
  std::uint32_t checksum = 0;
  std::size_t length = 0;
};

DeflatedBatch deflateBatch(std::span<const std::byte> bytes, bool isGzip) {
  DeflatedBatch batch{{},
                      isGzip ? libdeflate_crc32(0, bytes.data(), bytes.size())
                             : libdeflate_adler32(1, bytes.data(), bytes.size()),
                      bytes.size()};
  thread_local DeflateBlockEncoder maker;
  for (std::size_t first = 0; first < bytes.size(); first += kChunkBytes)
    maker.append(bytes.subspan(first, std::min(kChunkBytes, bytes.size() - first)), batch.deflated);
  return batch;
}

}  // namespace

GzipOutput::GzipOutput(ByteSink& file, Wrapper wrapper)
    : file_(file), isGzip_(wrapper == Wrapper::Gzip), checksum_(isGzip_ ? 0 : 1) {
  constexpr std::array<std::uint8_t, 10> kHeader{0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
  isGzip_ ? file_.write(std::as_bytes(std::span(kHeader))) : file_.writeText("\x78\x01");
}

void GzipOutput::write(std::span<const std::byte> bytes) {
  const auto filling = bytes.first(std::min(kChunkBytes - held_.size(), bytes.size()));
  held_.insert(held_.end(), filling.begin(), filling.end());
  if (held_.size() < kChunkBytes) return;
  bytes = bytes.subspan(filling.size());
  const auto rest = bytes.last(bytes.size() % kChunkBytes);
  compress(held_, bytes.first(bytes.size() - rest.size()));
  held_.assign(rest.begin(), rest.end());
}

void GzipOutput::compress(std::span<const std::byte> bytes, std::span<const std::byte> more) {
  constexpr std::size_t kBatchBytes = 4 * kChunkBytes;
  using Bytes = std::span<const std::byte>;
  const auto cut = [&](tbb::flow_control& flow) {
    if (bytes.empty()) std::swap(bytes, more);
    if (bytes.empty()) flow.stop();
    const Bytes batch = bytes.first(std::min(kBatchBytes, bytes.size()));
    bytes = bytes.subspan(batch.size());
    return batch;
  };
  const auto deflate = [this](Bytes batch) { return deflateBatch(batch, isGzip_); };
  const auto store = [&](const DeflatedBatch& batch) {
    file_.write(std::as_bytes(std::span(batch.deflated)));
    checksum_ = static_cast<std::uint32_t>((isGzip_ ? crc32_combine : adler32_combine)(
        checksum_, batch.checksum, static_cast<z_off_t>(batch.length)));
    length_ += batch.length;
  };
  // While one core writes, the others go on compressing.
  using Mode = tbb::filter_mode;
  tbb::parallel_pipeline(4 * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, Bytes>(Mode::serial_in_order, cut) &
                             tbb::make_filter<Bytes, DeflatedBatch>(Mode::parallel, deflate) &
                             tbb::make_filter<DeflatedBatch, void>(Mode::serial_in_order, store));
}

void GzipOutput::finish() {
  compress(held_, {});
  constexpr std::array<std::uint8_t, 2> kEmptyLastBlock{3, 0};
  file_.write(std::as_bytes(std::span(kEmptyLastBlock)));
  const std::array trailer{isGzip_ ? checksum_ : __builtin_bswap32(checksum_),
                           static_cast<std::uint32_t>(length_)};  // modulo 2^32
  file_.write(std::as_bytes(std::span(trailer).first(isGzip_ ? 2 : 1)));
}

}  // namespace vxs
