#pragma once

#include "volume/compute/kernels/distance_field.hpp"
#include "volume/compute/kernels/union_find.hpp"

namespace vxs::kernels {

/// A watershed of the distance transform, by union-find with a node per voxel. Each voxel first
/// joins its steepest uphill neighbour. Then, in rounds, each shallow basin joins the basin across
/// its highest saddle (pass). A deep basin never starts a join, so two deep ones never merge.
struct Basins {
  Floats squared;  ///< Squared distances to the background; 0 outside the objects.
  UnionFind forest;

  VXS_HOST_DEVICE Node nodeOf(Int3 at) const {
    return static_cast<Node>(linearIndex(at, squared.size));
  }

  VXS_HOST_DEVICE Node basinOf(Int3 at) const { return forest.root(nodeOf(at)); }

  /// Calls `visit(basin, squared)` for each 26-neighbour of `at` in a basin other than `own`.
  template <typename Visit>
  VXS_HOST_DEVICE void forEachBeyond(Int3 at, Node own, const Visit& visit) const {
    for (int row = 0; row < 9; ++row) {
      const Int3 middle = clampIndex(at + Int3{0, row % 3 - 1, row / 3 - 1}, squared.size);
      const Node first = nodeOf({0, middle.y, middle.z});
      VXS_UNROLL
      for (int x = -1; x <= 1; ++x) {
        const Node node = first + clampIndex(at.x + x, squared.size.x);
        if (atomicLoadCached(forest.parents[node]) == own || squared.elements[node] == 0) continue;
        if (const Node other = forest.root(node); other != own)
          visit(other, squared.elements[node]);
      }
    }
  }
};

struct JoinSteepestAscent {
  Basins basins;
  Metric metric;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Int3 above =
        at + neighbourOffset(SteepestAscent::from(at, basins.squared, metric).neighbour);
    basins.forest.join(basins.nodeOf(at), basins.nodeOf(above));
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

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Node own = basins.basinOf(at);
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
  const std::uint32_t* peaks = nullptr;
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
    if (height != peaks[node] && prominence >= depth - 1e-4F) return;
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
