#pragma once

#include "volume/compute/kernels/access.hpp"

// A binary mask as kernels see it: each word packs 32 voxels along x.
namespace vxs::kernels {

using Word = std::uint32_t;
inline constexpr int kWordBits = 32;

VXS_HOST_DEVICE int countBits(Word word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// `lowestBit` and `highestBit` require a non-zero word.
VXS_HOST_DEVICE int lowestBit(Word word) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(word)) - 1;
#else
  return __builtin_ctz(word);
#endif
}

VXS_HOST_DEVICE int highestBit(Word word) {
#ifdef __CUDA_ARCH__
  return kWordBits - 1 - __clz(static_cast<int>(word));
#else
  return kWordBits - 1 - __builtin_clz(word);
#endif
}

/// The bits from 0 to `bit`, both included.
VXS_HOST_DEVICE Word bitsUpTo(int bit) { return ~Word{0} >> (kWordBits - 1 - bit); }

VXS_HOST_DEVICE constexpr Int3 wordsOf(Int3 size) {
  return {ceilDiv(size.x, kWordBits), size.y, size.z};
}
VXS_HOST_DEVICE Int3 wordOf(Int3 voxel) { return {voxel.x / kWordBits, voxel.y, voxel.z}; }
VXS_HOST_DEVICE Int3 voxelOf(Int3 word, int bit) {
  return {word.x * kWordBits + bit, word.y, word.z};
}
/// The number of voxels in a mask word: 32, or fewer in the last word of a row.
VXS_HOST_DEVICE int widthOf(Int3 word, Int3 size) {
  const int rest = size.x - word.x * kWordBits;
  return rest < kWordBits ? rest : kWordBits;
}

/// A kernel's view of a bit-packed binary mask. Bits past the end of a row are always 0.
struct MaskView {
  FieldView<Word> words;
  Int3 size;

  VXS_HOST_DEVICE bool operator[](Int3 at) const {
    return (words[wordOf(at)] >> (at.x % kWordBits) & 1U) != 0;
  }
  /// Returns the word at `at`, or 0 outside the volume.
  VXS_HOST_DEVICE Word word(Int3 at) const { return isInside(at, words.size) ? words[at] : 0; }
  /// Returns the word at `at` as if each bit were read `shift` (-1, 0 or 1) voxels further along x.
  VXS_HOST_DEVICE Word shifted(Int3 at, int shift) const {
    if (shift == 0) return word(at);
    const Word beside = word(at + Int3{shift, 0, 0});
    return shift > 0 ? word(at) >> 1 | beside << (kWordBits - 1)
                     : word(at) << 1 | beside >> (kWordBits - 1);
  }
  /// Atomically takes one voxel out of the mask.
  VXS_HOST_DEVICE void clear(Int3 at) const {
    atomicClearBits(words[wordOf(at)], 1U << at.x % kWordBits);
  }
  VXS_HOST_DEVICE void write(Int3 at, Word bits) const {
    words[at] = bits & bitsUpTo(widthOf(at, size) - 1);
  }
};

/// Makes a mask of the voxels that pass `test`.
template <typename Test>
struct Select {
  MaskView out;
  Test test;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& volumes) const {
    Word bits = 0;
    for (int bit = 0; bit < widthOf(word, out.size); ++bit)
      bits |= (test(voxelOf(word, bit), volumes) ? 1U : 0U) << bit;
    out.words[word] = bits;
  }
};

}  // namespace vxs::kernels
