#pragma once

#include <array>

#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/fixed_point.hpp"

// The morphological Chan-Vese method of Marquez-Neila, Baumela and Alvarez (2014), on a binary
// mask. Each kernel runs once per word.
namespace vxs::kernels {

/// Like `MaskView::shifted`, but the edge voxels repeat outside the volume. A label that reaches
/// the edge then has no surface there.
VXS_HOST_DEVICE Word wordBeside(const MaskView& mask, Int3 word, Int3 offset) {
  const Int3 at = clampIndex(word + Int3{0, offset.y, offset.z}, mask.words.size);
  Word atEdge = offset.x < 0 && at.x == 0 ? 1 : 0;
  if (offset.x > 0 && at.x + 1 == mask.words.size.x)
    atEdge = Word{1} << (widthOf(at, mask.size) - 1);
  return mask.shifted(at, offset.x) | (mask.words[at] & atEdge);
}

/// The count and the sum of some voxels' values, both modulo 2^64.
struct RegionSums {
  /// Each row of voxels adds to one of this many records, so that few threads meet.
  static constexpr int kCopies = 256;

  Count voxels = 0;
  Count sum = 0;
};

/// Updates the sums of a mask that has changed. An empty view stands for an empty mask.
struct AccumulateRegionChange {
  MaskView before;
  MaskView after;
  FixedPoint levelAt;
  RegionSums* sums = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    const Word now = after.words[word];
    Word changed = now ^ before.word(word);
    if (changed == 0) return;
    std::int64_t voxels = 0;
    std::int64_t sum = 0;
    for (; changed != 0; changed &= changed - 1) {
      const int bit = lowestBit(changed);
      const std::int64_t sign = (now >> bit & 1U) != 0 ? 1 : -1;
      voxels += sign;
      sum += sign * levelAt(v.values, voxelOf(word, bit));
    }
    RegionSums& own = sums[word.y % RegionSums::kCopies];
    atomicFetchAdd(own.voxels, static_cast<Count>(voxels));
    atomicFetchAdd(own.sum, static_cast<Count>(sum));
  }
};

/// Gives each voxel at the mask's surface to the side whose mean is nearer to its value.
struct AttachToMeans {
  MaskView in;
  MaskView out;
  FixedPoint levelAt;
  int firstBright = 0;  ///< The least value that is nearer to the brighter mean.
  int lastDark = 0;
  bool isBrightInside = true;

  /// The voxels whose two neighbours differ along some axis.
  VXS_HOST_DEVICE Word surfaceOf(Int3 word) const {
    Word surface = 0;
    VXS_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      surface |=
          wordBeside(in, word, alongAxis(axis, 1)) ^ wordBeside(in, word, alongAxis(axis, -1));
    return surface & bitsUpTo(widthOf(word, in.size) - 1);
  }

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    Word bits = in.words[word];
    for (Word surface = surfaceOf(word); surface != 0; surface &= surface - 1) {
      const int bit = lowestBit(surface);
      const int level = levelAt(v.values, voxelOf(word, bit));
      if (level < firstBright && level > lastDark) continue;
      bits = (level >= firstBright) == isBrightInside ? bits | 1U << bit : bits & ~(1U << bit);
    }
    out.words[word] = bits;
  }
};

/// Half a step of mean curvature flow, with the nine 3x3 planes through a voxel. The operator SI
/// keeps a voxel if one plane is all inside, and the operator IS sets it if no plane is all
/// outside.
struct FlowByCurvature {
  enum class Operator { SupInf, InfSup };

  MaskView in;
  MaskView out;
  Operator rule = Operator::SupInf;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& /*volumes*/) const {
    const Word flip = rule == Operator::SupInf ? 0 : ~Word{0};
    if (in.words[word] == flip) return out.write(word, flip);
    std::array<Word, 9> planes;  // NOLINT(*-member-init): filled next
    VXS_UNROLL
    for (int plane = 0; plane < 9; ++plane) planes[plane] = ~Word{0};
    VXS_UNROLL
    for (int number = 0; number < kNeighbours; ++number) {
      const auto [x, y, z] = neighbourOffset(number);
      const Word bits = wordBeside(in, word, {x, y, z}) ^ flip;
      const std::array<int, 9> heights{x, y, z, x + y, x - y, x + z, x - z, y + z, y - z};
      VXS_UNROLL
      for (int plane = 0; plane < 9; ++plane)
        planes[plane] &= heights[plane] == 0 ? bits : ~Word{0};
    }
    Word any = 0;
    VXS_UNROLL
    for (int plane = 0; plane < 9; ++plane) any |= planes[plane];
    out.write(word, any ^ flip);
  }
};

}  // namespace vxs::kernels
