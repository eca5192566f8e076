#pragma once

#include <array>

#include "volume/compute/kernels/value_statistics.hpp"

// Kernels behind the optional columns of the tables: each adds to, or lists for, the label or the
// component that owns a voxel.
namespace vxs::kernels {

/// The sums of products of voxel indices: xx, yy, zz, xy, xz and yz.
using Moments = std::array<Count, 6>;

/// Runs once per row; an item is its y and z.
struct AccumulateMoments {
  Moments* moments = nullptr;
  SumOwners owners;

  struct RowSums {
    Count voxels = 0;
    Count x = 0;
    Count xx = 0;
  };

  VXS_HOST_DEVICE void add(Node owner, const RowSums& row, Count y, Count z) const {
    if (owner >= owners.count) return;
    const Moments more{row.xx,    row.voxels * y * y, row.voxels * z * z,
                       row.x * y, row.x * z,          row.voxels * y * z};
    for (std::size_t i = 0; i < more.size(); ++i) atomicFetchAdd(moments[owner][i], more[i]);
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    Node last = owners.count;
    RowSums row;
    for (Int3 at{0, item.x, item.y}; at.x < v.labels.size.x;) {
      const Level label = v.labels[at];
      if (const Node owner = label != 0 ? owners(at, v.labels) : last; owner != last) {
        add(last, row, item.x, item.y);
        row = {};
        last = owner;
      }
      RowSums run;
      for (; at.x < v.labels.size.x && v.labels[at] == label; ++at.x)
        run = {run.voxels + 1, run.x + at.x, run.xx + static_cast<Count>(at.x) * at.x};
      if (label != 0) row = {row.voxels + run.voxels, row.x + run.x, row.xx + run.xx};
    }
    add(last, row, item.x, item.y);
  }
};

/// What the cube between eight voxel centres adds to a region, in two's complement. Both terms are
/// 0 for a cube that lies wholly inside or outside.
struct CubeTerms {
  static constexpr int kEulerUnits = 8;
  static constexpr double kVolumeUnits = 48 << 12;

  Count euler;   ///< To the Euler number at 26-connectivity.
  Count volume;  ///< To the mesh's volume, beyond that of the voxels.
};

/// Runs once per cube. The cube at an index has that voxel as its last corner.
struct AccumulateCubes {
  CubeTerms* sums = nullptr;
  SumOwners owners;
  const CubeTerms* ofPattern = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 cube, const Volumes& v) const {
    const auto cornerAt = [&](int i) { return cube + Int3{i % 2 - 1, i / 2 % 2 - 1, i / 4 - 1}; };
    std::array<Node, 8> corners{};
    bool isMixed = false;
    for (int i = 0; i < 8; ++i) {
      corners[i] = isInside(cornerAt(i), v.labels.size) ? v.labels[cornerAt(i)] : 0;
      isMixed = isMixed || corners[i] != corners[0];
    }
    if (!isMixed) return;
    for (int i = 0; i < 8; ++i)
      corners[i] = corners[i] != 0 ? owners(cornerAt(i), v.labels) : owners.count;
    for (int i = 0, done = 0; i < 8; ++i) {
      if ((done >> i & 1) != 0 || corners[i] >= owners.count) continue;
      int pattern = 0;
      for (int j = 0; j < 8; ++j) pattern |= corners[j] == corners[i] ? 1 << j : 0;
      done |= pattern;
      const CubeTerms terms = ofPattern[pattern];
      if (terms.euler != 0) atomicFetchAdd(sums[corners[i]].euler, terms.euler);
      if (terms.volume != 0) atomicFetchAdd(sums[corners[i]].volume, terms.volume);
    }
  }
};

/// Picks each valid voxel of a region, as its owner in the upper half and its sort key below.
struct PickValues {
  using Entry = Count;

  SumOwners owners;
  StoredRange valid;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v, Entry& entry) const {
    const Node owner = owners(at, v.labels);
    if (owner >= owners.count) return false;
    const float number = v.values.number(at);
    entry = Count{owner} << 32 | keyOf(number + 0.F);  // adding 0 turns -0 into 0
    return valid.contains(number);
  }
};

/// A voxel of a region. The three indices are in the order by which entries are to be sorted.
struct OwnedVoxel {
  Node owner;
  std::array<std::int16_t, 3> index;
};

/// Picks the voxels that can be corners of the convex hull of a region's slice across `axis`: those
/// that lie between no two neighbours of the region. Their index starts with the slice.
struct PickHullCandidates {
  using Entry = OwnedVoxel;

  SumOwners owners;
  int axis = 2;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v, Entry& entry) const {
    const Level label = v.labels[at];
    if (label == 0) return false;
    const auto holds = [&](Int3 other) {
      return isInside(other, v.labels.size) && v.labels[other] == label;
    };
    for (int turn = 1; turn < 3; ++turn) {
      const Int3 step = alongAxis((axis + turn) % 3, 1);
      if (holds(at + step) && holds(at - step)) return false;
    }
    const auto along = [&](int turn) { return static_cast<std::int16_t>(at[(axis + turn) % 3]); };
    entry = {owners(at, v.labels), {along(0), along(1), along(2)}};
    return entry.owner < owners.count;
  }
};

/// Picks the labelled voxels whose value is above 0, with the label as owner and the index z, y, x.
struct PickPositive {
  using Entry = OwnedVoxel;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& v, Entry& entry) const {
    const auto along = [&](int axis) { return static_cast<std::int16_t>(at[axis]); };
    entry = {v.labels[at], {along(2), along(1), along(0)}};
    return entry.owner != 0 && v.values.number(at) > 0;
  }
};

/// Stream compaction: appends what `pick` takes to a list, in no fixed order. Runs once per row; an
/// item is its y, and its z from `firstSlice`.
template <typename Pick>
struct ListVoxels {
  Pick pick;
  typename Pick::Entry* entries = nullptr;
  Count* length = nullptr;
  int width = 0;
  int firstSlice = 0;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    typename Pick::Entry entry{};
    Count taken = 0;
    for (int x = 0; x < width; ++x)
      taken += pick({x, item.x, firstSlice + item.y}, v, entry) ? 1 : 0;
    if (taken == 0) return;
    Count next = atomicFetchAdd(*length, taken);
    for (int x = 0; x < width; ++x) {
      if (pick({x, item.x, firstSlice + item.y}, v, entry)) entries[next++] = entry;
    }
  }
};

/// Writes each component's number into its voxels, and leaves the others. Runs once per voxel.
struct PaintComponents {
  ComponentsView components;
  const float* numbers = nullptr;
  Floats out;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*v*/) const {
    if (components.holds(at)) out[at] = numbers[components.componentAt(at)];
  }
};

}  // namespace vxs::kernels
