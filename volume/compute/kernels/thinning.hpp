#pragma once

#include <array>

#include "volume/compute/kernels/bit_mask.hpp"

// Thinning that keeps the topology of a 26-connected mask and of its 6-connected background.
namespace vxs::kernels {

/// The 3x3x3 voxels about one, as 27 bits with x fastest.
struct BitCube {
  static constexpr Word kAll = 0x7FFFFFF;
  static constexpr Word kCentre = 1 << 13;
  static constexpr Word kFaces = 1 << 4 | 1 << 10 | 1 << 12 | 1 << 14 | 1 << 16 | 1 << 22;
  static constexpr Word kCorners = 0x145 | 0x145 << 18;

  Word bits = 0;

  /// The bits `set`, moved one voxel both ways along `axis`.
  VXS_HOST_DEVICE static Word beside(Word set, int axis) {
    const int stride = axis == 0 ? 1 : (axis == 1 ? 3 : 9);
    const Word first = axis == 0 ? 0x1249249 : (axis == 1 ? 0x1C0E07 : 0x1FF);
    return (set & ~first) >> stride | (set & ~(first << 2 * stride)) << stride;
  }

  /// Whether all of `wanted`, which is not empty, lies in one component of `set`.
  VXS_HOST_DEVICE static bool joins(Word set, Word wanted, bool byCorners) {
    Word reached = wanted & (0 - wanted);
    for (Word before = 0; reached != before;) {
      before = reached;
      for (int axis = 0; axis < 3; ++axis) reached |= beside(byCorners ? reached : before, axis);
      reached &= set;
    }
    return wanted != 0 && (wanted & ~reached) == 0;
  }

  /// Whether removing the centre keeps the topology (Bertrand and Malandain, 1994).
  VXS_HOST_DEVICE bool isSimple() const {
    const Word others = bits & ~kCentre;
    const Word background = ~bits & kAll & ~kCorners;
    return joins(others, others, true) && joins(background, background & kFaces, false);
  }
  VXS_HOST_DEVICE bool isEndPoint() const { return countBits(bits) == 2; }
};

/// The nine rows about a word of a mask, each with one more voxel at both ends.
struct RowsAround {
  std::array<std::uint64_t, 9> rows;

  VXS_HOST_DEVICE static RowsAround of(const MaskView& mask, Int3 word) {
    RowsAround around{};
    for (int i = 0; i < 9; ++i) {
      const Int3 at = word + Int3{0, i % 3 - 1, i / 3 - 1};
      around.rows[i] = mask.word(at - Int3{1, 0, 0}) >> (kWordBits - 1) |
                       std::uint64_t{mask.word(at)} << 1 |
                       std::uint64_t{mask.word(at + Int3{1, 0, 0})} << (kWordBits + 1);
    }
    return around;
  }
  VXS_HOST_DEVICE BitCube operator[](int bit) const {
    BitCube own;
    for (int i = 0; i < 9; ++i) own.bits |= static_cast<Word>(rows[i] >> bit & 7) << 3 * i;
    return own;
  }
};

/// Marks the simple voxels that have background towards `outward`, and end no line. Runs once per
/// word.
struct MarkPeel {
  MaskView mask;
  Int3 outward;
  MaskView peel;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& /*v*/) const {
    Word marked = mask.words[word];
    if (marked != 0) marked &= ~mask.shifted(word + Int3{0, outward.y, outward.z}, outward.x);
    if (marked != 0) {
      const RowsAround around = RowsAround::of(mask, word);
      for (Word rest = marked; rest != 0; rest &= rest - 1) {
        const BitCube own = around[lowestBit(rest)];
        if (own.isEndPoint() || !own.isSimple()) marked ^= 1U << lowestBit(rest);
      }
    }
    peel.words[word] = marked;
  }
};

/// Removes the marked voxels of one subfield, if they are still simple. A subfield is the voxels
/// with one `parity` of index. No two of them are neighbours, so none reads a bit that another
/// changes. Runs once per word of every second row and slice.
struct RemovePeel {
  MaskView mask;
  MaskView peel;
  Int3 parity;
  std::uint32_t* hasChanged = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*v*/) const {
    const Int3 word{item.x, 2 * item.y + parity.y, 2 * item.z + parity.z};
    Word rest = peel.word(word) & 0x55555555U << parity.x;
    if (rest == 0) return;
    const RowsAround around = RowsAround::of(mask, word);
    Word removed = 0;
    for (; rest != 0; rest &= rest - 1)
      removed |= around[lowestBit(rest)].isSimple() ? 1U << lowestBit(rest) : 0;
    if (removed == 0) return;
    atomicClearBits(mask.words[word], removed);
    raiseRarely(*hasChanged, 1);
  }
};

/// Writes lengths from the squared distances of a box into a whole field, at the voxels of `mask`.
/// Runs once per voxel of the box.
struct CopyLengths {
  MaskView mask;
  Floats squared;
  float unit = 1;
  Int3 origin;
  Floats out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*v*/) const {
    // A line that is thinned again keeps the radii of the structure that it came from.
    if (mask[at] && (squared[at] > 1 || out[origin + at] == 0))
      out[origin + at] = unit * ::sqrtf(squared[at]);
  }
};

}  // namespace vxs::kernels
