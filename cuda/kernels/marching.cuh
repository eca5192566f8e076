#pragma once

#include <algorithm>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"
#include "volume/compute/kernels/separable.hpp"

// Building blocks for separable filters that read and write each voxel once. A block owns a tile
// and marches along z. For each slice it filters along x from registers into shared memory, along y
// from there, and along z into running sums in registers.
namespace vxs::cuda {

/// The largest radius of a one-pass filter, whose halo along x is one eight-voxel `Run`.
inline constexpr int kMarchingRadius = kRun;
inline constexpr int kTileRuns = 8;

inline int longestRadius(const SeparableKernel& kernel) { return largestOf(kernel.radius()); }

template <int Radius>
struct Taps {
  /// Centres `weights` in the array, and pads them with zeros.
  static Taps of(const std::vector<float>& weights) {
    Taps taps{};
    std::copy(weights.begin(), weights.end(), taps.at + Radius - weights.size() / 2);
    return taps;
  }

  float at[2 * Radius + 1];
};

/// An eight-voxel `Run` with its left and right neighbours.
struct Neighbourhood {
  /// `i` counts from the first voxel of the middle run, and may be negative.
  __device__ Level operator[](int i) const { return runs[(i + kRun) / kRun][(i + kRun) % kRun]; }

  Run runs[3];
};

/// Prefetches a thread's eight voxels of a tile row: `start` issues the load a slice before
/// `finish` needs it. Surface reads are costly, so only the tile's outer threads read the halo.
template <bool WholeRuns>
class RowLoad {
 public:
  __device__ void start(const SurfaceView& in, Int3 at) {
    const int y = clampIndex(at.y, in.size.y);
    const int z = clampIndex(at.z, in.size.z);
    const auto read = [&](int x) {
      const uint4 words =
          surf3Dread<uint4>(in.object, x * sizeof(Level), y, z, cudaBoundaryModeZero);
      return Run{{words.x, words.y, words.z, words.w}};
    };
    own_ = read(at.x);
    if (isFirst() || isLast()) outer_ = read(isFirst() ? max(at.x - kRun, 0) : at.x + kRun);
    if (isShort(at.x, in.size.x) || (isLast() && isShort(at.x + kRun, in.size.x)))
      short_ = ShortRun::read(in, y, z);
  }

  /// Returns eight voxels and `Radius` more on each side, edge repeated. Whole warps must call it.
  template <int Radius>
  __device__ Neighbourhood finish(int x, int width) const {
    Neighbourhood levels{{outer_, own_, outer_}};
    auto& [left, own, right] = levels.runs;
    if (isShort(x, width)) own = short_.filledUp(width);
    if (isShort(x + kRun, width)) right = short_.filledUp(width);
    const unsigned first = packPair(own[0], own[0]);
    const unsigned last = packPair(own[kRun - 1], own[kRun - 1]);
#pragma unroll
    for (int i = 0; 2 * i < Radius; ++i) {
      const int fromEnd = kRun / 2 - 1 - i;
      const unsigned before = __shfl_up_sync(~0U, own.pairs[fromEnd], 1);
      const unsigned after = __shfl_down_sync(~0U, own.pairs[i], 1);
      left.pairs[fromEnd] = x == 0 ? first : (isFirst() ? left.pairs[fromEnd] : before);
      right.pairs[i] = x + kRun >= width ? last : (isLast() ? right.pairs[i] : after);
    }
    return levels;
  }

 private:
  __device__ static bool isFirst() { return threadIdx.x % kTileRuns == 0; }
  __device__ static bool isLast() { return threadIdx.x % kTileRuns == kTileRuns - 1; }
  __device__ static bool isShort(int x, int width) { return !WholeRuns && x == runStart(width); }

  Run own_ = {};
  Run outer_ = {};
  ShortRun short_ = {};
};

/// Adds the input `value` at index `place`, times its tap weight, to each of `sums` within reach.
template <int Radius, int Count>
__device__ void spread(float value, int place, const Taps<Radius>& taps, float (&sums)[Count]) {
#pragma unroll
  for (int k = 0; k < Count; ++k) {
    if (const int tap = place - k + Radius; tap >= 0 && tap <= 2 * Radius)
      sums[k] += taps.at[tap] * value;
  }
}

/// The partial sums of the z pass, for the outputs that still wait for later slices.
template <int Radius>
struct RunningSums {
  /// Adds one slice's `value` to all partial sums, shifts them, and returns the completed one.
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
  int depth = 0;  ///< The number of slices that a block writes.
};

/// Chooses the slices per block that minimise the estimated time. Shallow blocks recompute more
/// halo, and deep ones may be too few to fill the GPU.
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
