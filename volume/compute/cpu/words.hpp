#pragma once

#include <array>
#include <type_traits>
#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/bit_mask.hpp"

// Vectorisable helpers that convert between the 32-bit words of a mask and rows of voxels.
namespace vxs::cpu {

using kernels::kWordBits;
using kernels::Word;

/// `1 << bit` as a table, because SSE2 cannot shift each lane by its own count.
inline constexpr std::array<Word, kWordBits> kBits = [] {
  std::array<Word, kWordBits> bits{};
  for (int bit = 0; bit < kWordBits; ++bit) bits[bit] = Word{1} << bit;
  return bits;
}();

/// Calls `visit(word, width)` for the words of a row of `length` voxels. The width of a whole word
/// is a constant to the compiler.
template <typename Visit>
VXS_HOST_DEVICE void forEachWord(int length, const Visit& visit) {
  const int whole = length / kWordBits;
  for (int word = 0; word < whole; ++word) visit(word, std::integral_constant<int, kWordBits>{});
  if (const int rest = length % kWordBits; rest > 0) visit(whole, rest);
}

/// The word whose bit n is `test(n)`.
template <typename Test>
VXS_HOST_DEVICE Word packBits(int width, const Test& test) {
  Word bits = 0;
#pragma GCC unroll 1
  for (int bit = 0; bit < width; ++bit) bits |= kBits[bit] & -static_cast<Word>(test(bit));
  return bits;
}

VXS_HOST_DEVICE bool areAllEqual(const Level* levels, int count) {
  Level differences = 0;
#pragma GCC unroll 1
  for (int i = 0; i < count; ++i) differences |= static_cast<Level>(levels[i] ^ levels[0]);
  return differences == 0;
}

/// Sets a bit for each label that passes `filter`. Equal labels, the usual case, need one lookup.
VXS_HOST_DEVICE Word bitsPassing(const LabelFilter& filter, const Level* labels, int width) {
  if (filter.bits == nullptr || areAllEqual(labels, width))
    return filter.passes(labels[0]) ? kernels::bitsUpTo(width - 1) : 0;
  return packBits(width, [&](int bit) { return filter.passes(labels[bit]); });
}

/// Points to the values of the voxels that a mask word covers, or to zeros if `volume` is absent.
VXS_HOST_DEVICE const Level* levelsOf(const kernels::VoxelView& volume, Int3 word) {
  static constexpr std::array<Level, kWordBits> kZeros{};
  if (volume.size.x == 0) return kZeros.data();
  return static_cast<Level*>(volume.memory) + linearIndex(kernels::voxelOf(word, 0), volume.size);
}

template <typename Voxel = Level>
VXS_HOST_DEVICE Voxel* rowOf(const kernels::VoxelView& volume, int y, int z) {
  return static_cast<Voxel*>(volume.memory) + linearIndex({0, y, z}, volume.size);
}

/// Calls `visit(word, width)` for the words in the rows of `tile`, which have `length` voxels.
template <typename Visit>
VXS_HOST_DEVICE void forEachWord(const Box& tile, int length, const Visit& visit) {
  for (int y = tile.origin.y; y < tile.end().y; ++y)
    forEachWord(length, [&](int x, auto width) { visit(Int3{x, y, tile.origin.z}, width); });
}

}  // namespace vxs::cpu
