#include "volume/io/files/deflate_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace vxs {
namespace {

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

}  // namespace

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

}  // namespace vxs
