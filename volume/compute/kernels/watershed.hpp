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
  VXS_HOST_DEVICE bool holds(Int3 at) const {
    return isInside(at, squared.size) && squared[at] > 0;
  }
  VXS_HOST_DEVICE Node basinOf(Int3 at) const { return forest.root(nodeOf(at)); }
};

struct JoinSteepestAscent {
  Basins basins;
  Metric metric;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    if (!basins.holds(at)) return;
    const Int3 above =
        at + neighbourOffset(SteepestAscent::from(at, basins.squared, metric).neighbour);
    basins.forest.join(basins.nodeOf(at), basins.nodeOf(above));
  }
};

struct FindPeaksAndSaddles {
  Basins basins;
  std::uint32_t* peaks = nullptr;  ///< Per root: the maximum squared distance, as float bits.
  Count* saddles = nullptr;  ///< Per root: the highest saddle's bits << 32 | the basin across it.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    if (!basins.holds(at)) return;
    const Node own = basins.basinOf(at);
    atomicFetchMax(peaks[own], bitsOf(basins.squared[at]));
    for (int number = 0; number < kNeighbours / 2; ++number) {
      const Int3 beside = at + neighbourOffset(number);
      if (!basins.holds(beside)) continue;
      const Node other = basins.basinOf(beside);
      if (other == own) continue;
      const Count height = Count{bitsOf(::fminf(basins.squared[at], basins.squared[beside]))} << 32;
      atomicFetchMax(saddles[own], height | other);
      atomicFetchMax(saddles[other], height | own);
    }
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

/// A predicate for `Select`: whether a voxel has a 26-neighbour in a basin with a smaller root.
struct IsOnWatershedLine {
  Basins basins;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    if (!basins.holds(at)) return false;
    const Node own = basins.basinOf(at);
    for (int number = 0; number < kNeighbours; ++number) {
      const Int3 beside = at + neighbourOffset(number);
      if (basins.holds(beside) && basins.basinOf(beside) < own) return true;
    }
    return false;
  }
};

}  // namespace vxs::kernels
