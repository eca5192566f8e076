#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/bit_mask.hpp"

// Kernels on layers of labels. Unless stated, each runs once per voxel.
namespace vxs::kernels {

/// Sets `found` to 1 if the two masks share a voxel. Runs once per word.
struct FindSharedBits {
  MaskView first;
  MaskView second;
  std::uint32_t* found = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    if ((first.words[at] & second.words[at]) != 0) atomicSetBits(*found, 1U);
  }
};

/// Replaces the labels of `group` in a layer: the voxels of `extent` take the `values` operand.
struct ReplaceGroup {
  MaskView extent;
  LabelFilter group;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level old = v.labels[at];
    v.out.write(at, extent[at] ? v.values[at] : (group.passes(old) ? Level{0} : old));
  }
};

/// Of the labels in two layers, writes the one with the lower rank. Label 0 must rank last.
struct PickByRank {
  const std::int32_t* ranks = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level first = v.values[at];
    const Level second = v.labels[at];
    v.out.write(at, ranks[first] <= ranks[second] ? first : second);
  }
};

/// Writes a voxel's label if it is in `group`, failing that its label in the `values` operand if
/// that one is, and otherwise 0.
struct PickFromGroup {
  LabelFilter group;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level old = v.labels[at];
    const Level offered = v.values[at];
    v.out.write(at, group.passes(old) ? old : (group.passes(offered) ? offered : Level{0}));
  }
};

/// A bounding box for atomic maxima. All zeros is the empty box.
struct VoxelBounds {
  static constexpr int kFlip = kMaxLevel;

  Int3 end;
  Int3 originFlipped;  ///< `kFlip` minus the first voxel's index on each axis.

  /// Atomically takes in `length` voxels along x from `start`.
  VXS_HOST_DEVICE void include(Int3 start, int length) {
    atomicFetchMax(end.x, start.x + length);
    atomicFetchMax(end.y, start.y + 1);
    atomicFetchMax(end.z, start.z + 1);
    atomicFetchMax(originFlipped.x, kFlip - start.x);
    atomicFetchMax(originFlipped.y, kFlip - start.y);
    atomicFetchMax(originFlipped.z, kFlip - start.z);
  }
  Box box() const {
    const Int3 origin = Int3{kFlip, kFlip, kFlip} - originFlipped;
    return end.x > 0 ? Box{origin, end - origin} : Box{};
  }
};

/// Widens each label's bounding box. Runs once per word.
struct FindLabelBounds {
  VoxelBounds* bounds = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    const int width = widthOf(word, v.labels.size);
    for (int first = 0, end = 0; first < width; first = end) {
      const Int3 start = voxelOf(word, first);
      const Level label = v.labels[start];
      while (end < width && v.labels[voxelOf(word, end)] == label) ++end;
      if (label != 0) bounds[label].include(start, end - first);
    }
  }
};

/// Tests a box that starts at `origin` for one label.
struct HasLabelInBox {
  Int3 origin;
  Level label = 0;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v) const {
    return v.labels[origin + at] == label;
  }
};

/// For each voxel, the nearest label that has grown into it, and that label's squared distance.
struct Claims {
  FieldView<Level> winners;
  Floats distances;  ///< Meaningful only where there is a winner.
};

/// Records one label's change within a box. It adds the voxels that the label loses to `lost`, and
/// claims those that it gains unless they are `taken`, or another label is nearer. Of two that are
/// equally near, the lower wins.
struct ClaimVoxels {
  Int3 origin;
  Level label = 0;
  MaskView before;
  MaskView after;
  Floats distances;  ///< The squared distances to `before`. Empty if the label cannot gain voxels.
  MaskView taken;
  MaskView lost;
  Claims claims;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (before[item] == after[item]) return;
    const Int3 at = origin + item;
    if (before[item]) return void(atomicSetBits(lost.words[wordOf(at)], 1U << (at.x % kWordBits)));
    const Level rival = claims.winners[at];
    const float lead = rival != 0 ? claims.distances[at] - distances[item] : 1;
    if (taken[at] || lead < 0 || (lead == 0 && rival < label)) return;
    claims.winners[at] = label;
    claims.distances[at] = distances[item];
  }
};

/// Writes the labels of `group` as they are after all claims, and 0 elsewhere.
struct SettleClaims {
  LabelFilter group;
  MaskView lost;
  FieldView<Level> winners;  ///< Empty if no label can gain voxels.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level old = v.labels[at];
    const Level winner = winners.elements != nullptr ? winners[at] : Level{0};
    const Level kept = group.passes(old) && !lost[at] ? old : Level{0};
    v.out.write(at, group.passes(winner) ? winner : kept);
  }
};

/// Lays `shape`, the mask of a box that starts at `origin`, over the mask `occupied`. It sets `met`
/// to 1 if the two share a voxel or, if `met` is null, adds the shape to `occupied`.
struct StampBox {
  Int3 origin;
  MaskView shape;
  MaskView occupied;
  std::uint32_t* met = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    if (!shape[item]) return;
    const Int3 at = origin + item;
    if (met == nullptr) {
      atomicSetBits(occupied.words[wordOf(at)], 1U << (at.x % kWordBits));
    } else if (occupied[at]) {
      atomicSetBits(*met, 1U);
    }
  }
};

}  // namespace vxs::kernels
