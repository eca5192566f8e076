#pragma once

#include <algorithm>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"
#include "volume/engine/engine.hpp"

// The parts of separable filters that read and write each voxel once. A block owns a tile and
// marches along z. For each slice it filters along x from registers into shared memory, along y
// from there, and along z into running sums in registers.
namespace vxs::cuda {

/// The halo along x is one run.
inline constexpr int kMarchingRadius = kRun;
inline constexpr int kTileRuns = 8;

inline int longestRadius(const SeparableKernel& kernel) {
  const Int3 radius = kernel.radius();
  return std::max({radius.x, radius.y, radius.z});
}

template <int Radius>
struct Taps {
  /// Shorter weights are padded with zeros.
  static Taps of(const std::vector<float>& weights) {
    Taps taps{};
    std::copy(weights.begin(), weights.end(), taps.at + Radius - weights.size() / 2);
    return taps;
  }

  float at[2 * Radius + 1];
};

/// A run with those to its left and right.
struct Neighbourhood {
  /// The runs are clamped to those that exist.
  template <bool WholeRuns>
  __device__ static Neighbourhood load(const SurfaceView& in, Int3 at) {
    const int y = clampIndex(at.y, in.size.y);
    const int z = clampIndex(at.z, in.size.z);
    const int lastRun = runStart(in.size.x - 1);
    Neighbourhood loaded;
#pragma unroll
    for (int i = 0; i < 3; ++i)
      loaded.runs[i] = readRun<WholeRuns>(in, {min(max(at.x + (i - 1) * kRun, 0), lastRun), y, z});
    return loaded;
  }

  /// Apart from `load`, so that nothing waits for a load until a slice later.
  __device__ void repeatEdges(int x, int width) {
    if (x == 0) runs[0] = makeRun([&](int) { return runs[1][0]; });
    if (x + kRun >= width) runs[2] = makeRun([&](int) { return runs[1][kRun - 1]; });
  }

  /// From the start of the middle run.
  __device__ Level operator[](int i) const { return runs[(i + kRun) / kRun][(i + kRun) % kRun]; }

  Run runs[3];
};

/// Adds the `value` at `place` to those of `sums` that it reaches, which are at places from 0.
template <int Radius, int Count>
__device__ void spread(float value, int place, const Taps<Radius>& taps, float (&sums)[Count]) {
#pragma unroll
  for (int k = 0; k < Count; ++k) {
    if (const int tap = place - k + Radius; tap >= 0 && tap <= 2 * Radius)
      sums[k] += taps.at[tap] * value;
  }
}

/// The sums of the outputs along z that a slice reaches.
template <int Radius>
struct RunningSums {
  /// Adds a slice's `value` to all, moves them up by one, and returns the one that is now complete.
  __device__ float advance(float value, const Taps<Radius>& taps) {
    const float complete = pending[0] + taps.at[2 * Radius] * value;
#pragma unroll
    for (int i = 1; i < 2 * Radius; ++i)
      pending[i - 1] = pending[i] + taps.at[2 * Radius - i] * value;
    pending[2 * Radius - 1] = taps.at[0] * value;
    return complete;
  }

  float pending[2 * Radius] = {};
};

struct March {
  LaunchShape shape;
  int depth = 0;  ///< The slices that a block writes.
};

/// Shallow blocks repeat more halo, and deep ones may be too few for the GPU: this takes the depth
/// at which the last block ends soonest.
template <typename Kernel>
March planMarch(Kernel kernel, int threads, int tileRows, int radius, const Box& box,
                int multiprocessors) {
  int blocksEach = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksEach, kernel, threads, 0),
        "plan a convolution");
  const Int3 tiles = covering(runsOf(box), {kTileRuns, tileRows, 1}).blocks;
  const auto duration = [&](int depth) {
    const int blocks = tiles.x * tiles.y * ceilDiv(box.size.z, depth);
    return std::int64_t{ceilDiv(blocks, blocksEach * multiprocessors)} * (depth + 2 * radius);
  };
  constexpr int kMostParts = 64;
  int best = box.size.z;
  for (int parts = 2; parts <= kMostParts; ++parts) {
    if (const int depth = ceilDiv(box.size.z, parts); duration(depth) < duration(best))
      best = depth;
  }
  return {{{tiles.x, tiles.y, ceilDiv(box.size.z, best)}, {threads, 1, 1}}, best};
}

}  // namespace vxs::cuda
