#pragma once

#include <array>
#include "volume/compute/kernels/distance_field.hpp"
#include "volume/compute/kernels/union_find.hpp"

namespace vxs::kernels {

/// A watershed of the distance transform, by union-find with a node per voxel. Each voxel first
/// joins its steepest uphill neighbour. Then, in rounds, each shallow basin joins the basin across
/// its highest saddle (pass). A deep basin never starts a join, so two deep ones never merge.
struct Basins {
  /// Marks the peak of a deep basin. Such a basin stays deep, so its saddles no longer matter.
  static constexpr std::uint32_t kDeep = 1U << 31;

  Floats squared;  ///< Squared distances to the background; 0 outside the objects.
  UnionFind forest;

  VXS_HOST_DEVICE Node nodeOf(Int3 at) const {
    return static_cast<Node>(linearIndex(at, squared.size));
  }

  VXS_HOST_DEVICE Node basinOf(Int3 at) const { return forest.root(nodeOf(at)); }

  /// Calls `visit(basin, squared)` for each 26-neighbour of `at` in a basin other than `own`.
  template <typename Visit>
  VXS_HOST_DEVICE void forEachBeyond(Int3 at, Node own, const Visit& visit) const {
    const auto nodeAt = [&](int number) {
      return nodeOf(clampIndex(at + neighbourOffset(number), squared.size));
    };
    // All parents are read before any is followed, so that a GPU waits for memory only once.
    Word elsewhere = 0;
    VXS_UNROLL
    for (int number = 0; number < kNeighbours; ++number) {
      const Node node = nodeAt(number);
      const Node parent = atomicLoadCached(forest.parents[node]);
      elsewhere |= (parent != own && (parent != node || squared.elements[node] > 0) ? 1U : 0U)
                   << number;
    }
    for (; elsewhere != 0; elsewhere &= elsewhere - 1) {
      const Node node = nodeAt(lowestBit(elsewhere));
      if (const Node other = forest.root(node); other != own) visit(other, squared.elements[node]);
    }
  }
};

/// Joins a voxel to the neighbour towards which the distance rises most steeply, if any is higher.
struct JoinSteepestAscent {
  Basins basins;
  Metric metric;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Int3 size = basins.squared.size;
    const float* own = &basins.squared[at];
    // Neighbours that differ along the same axes are equally far, so only the highest can win.
    constexpr int kKinds = 8;
    std::array<float, kKinds> highest{};
    std::array<int, kKinds> numbers{};
    VXS_UNROLL
    for (int number = 0; number < kNeighbours; ++number) {
      const Int3 step = neighbourOffset(number);
      const int kind = step.x * step.x + 2 * step.y * step.y + 4 * step.z * step.z;
      const float height =
          isInside(at + step, size) ? own[step.x + size.x * (step.y + size.y * step.z)] : 0;
      numbers[kind] = height > highest[kind] ? number : numbers[kind];
      highest[kind] = std::max(highest[kind], height);
    }
    const float distance = ::sqrtf(*own);
    float steepest = 0;
    int chosen = -1;
    VXS_UNROLL
    for (int kind = 1; kind < kKinds; ++kind) {
      const float slope = (::sqrtf(highest[kind]) - distance) /
                          ::sqrtf(squaredLength({kind & 1, kind >> 1 & 1, kind >> 2}, metric));
      if (slope < steepest || (slope == steepest && numbers[kind] > chosen)) continue;
      steepest = slope;
      chosen = numbers[kind];
    }
    if (chosen >= 0)
      basins.forest.join(basins.nodeOf(at), basins.nodeOf(at + neighbourOffset(chosen)));
  }
};

/// Runs `kernel` on the voxels of a mask. Runs once per voxel.
template <typename Kernel>
struct OnMask {
  MaskView mask;
  Kernel kernel;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& volumes) const {
    if ((atomicLoadCached(mask.words[wordOf(at)]) >> at.x % kWordBits & 1U) != 0)
      kernel(at, volumes);
  }
};

/// Raises each basin's peak to that of the voxel, and takes all but the roots out of `roots`. A
/// former root passes on the peak of its former basin.
struct FindBasinPeaks {
  Basins basins;
  std::uint32_t* peaks = nullptr;  ///< Per root: the maximum squared distance, as float bits.
  MaskView roots;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Node node = basins.nodeOf(at);
    const Node root = basins.basinOf(at);
    atomicFetchMax(peaks[root], std::max(bitsOf(basins.squared[at]), atomicLoad(peaks[node])));
    if (root == node) return;
    atomicStore(basins.forest.parents[node], root);
    roots.clear(at);
  }
};

/// Raises the highest saddle of a voxel's basin. A voxel that borders no other basin leaves
/// `borders`, so that later rounds skip it.
struct FindSaddles {
  Basins basins;
  Count* saddles = nullptr;  ///< Per root: the highest saddle's bits << 32 | the basin across it.
  MaskView borders;
  const std::uint32_t* peaks = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Node own = basins.basinOf(at);
    if ((peaks[own] & Basins::kDeep) != 0) return;
    const float height = basins.squared[at];
    Count highest = 0;
    basins.forEachBeyond(at, own, [&](Node other, float squared) {
      highest = std::max(highest, Count{bitsOf(std::min(height, squared))} << 32 | other);
    });
    highest != 0 ? atomicFetchMax(saddles[own], highest) : borders.clear(at);
  }
};

/// Merges basins that rise less than `depth` above their highest saddle, and clears `saddles`.
struct JoinShallowBasins {
  Basins basins;
  std::uint32_t* peaks = nullptr;
  Count* saddles = nullptr;
  float depth = 0;
  std::uint32_t* joined = nullptr;  ///< Set to 1 if any basin was merged.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Node node = basins.nodeOf(at);
    const Count saddle = saddles[node];
    if (saddle == 0) return;
    saddles[node] = 0;
    const auto height = static_cast<std::uint32_t>(saddle >> 32);
    const float prominence = ::sqrtf(floatOf(peaks[node])) - ::sqrtf(floatOf(height));
    if (height != peaks[node] && prominence >= depth - 1e-4F) {
      peaks[node] |= Basins::kDeep;
      return;
    }
    basins.forest.join(node, static_cast<Node>(saddle));
    atomicStore(*joined, 1U);
  }
};

/// Keeps in `borders` only the voxels that have a 26-neighbour in a basin with a smaller root.
struct KeepWatershedLines {
  Basins basins;
  MaskView borders;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Node own = basins.basinOf(at);
    bool isOnLine = false;
    basins.forEachBeyond(at, own, [&](Node other, float /*squared*/) { isOnLine |= other < own; });
    if (!isOnLine) borders.clear(at);
  }
};

}  // namespace vxs::kernels
