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

/// Whether the calling thread is at the left or at the right edge of its tile.
__device__ inline bool isFirstOfRow() { return threadIdx.x % kTileRuns == 0; }
__device__ inline bool isLastOfRow() { return threadIdx.x % kTileRuns == kTileRuns - 1; }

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
  static constexpr bool kIsFloat = false;
  static constexpr bool kIsLean = true;

  __device__ void start(const SurfaceView& in, Int3 at) {
    const int y = clampIndex(at.y, in.size.y);
    const int z = clampIndex(at.z, in.size.z);
    const auto read = [&](int x) {
      const uint4 words =
          surf3Dread<uint4>(in.object, x * sizeof(Level), y, z, cudaBoundaryModeZero);
      return Run{{words.x, words.y, words.z, words.w}};
    };
    own_ = read(at.x);
    if (isFirstOfRow() || isLastOfRow())
      outer_ = read(isFirstOfRow() ? max(at.x - kRun, 0) : at.x + kRun);
    if (isShort(at.x, in.size.x) || (isLastOfRow() && isShort(at.x + kRun, in.size.x)))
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
      left.pairs[fromEnd] = x == 0 ? first : (isFirstOfRow() ? left.pairs[fromEnd] : before);
      right.pairs[i] = x + kRun >= width ? last : (isLastOfRow() ? right.pairs[i] : after);
    }
    return levels;
  }

 private:
  __device__ static bool isShort(int x, int width) { return !WholeRuns && x == runStart(width); }

  Run own_ = {};
  Run outer_ = {};
  ShortRun short_ = {};
};

/// Indexes an array of `float4` as floats, without forcing it out of registers.
__device__ inline float elementOf(const float4* fours, int i) {
  const float4& four = fours[i / 4];
  return i % 4 == 0 ? four.x : (i % 4 == 1 ? four.y : (i % 4 == 2 ? four.z : four.w));
}

/// A thread's eight floats with `Radius` more on each side.
template <int Radius>
struct FloatNeighbourhood {
  /// `i` counts from the thread's first voxel, and may be negative.
  __device__ float operator[](int i) const { return floats[i + Radius]; }

  float floats[kRun + 2 * Radius];
};

/// `RowLoad` for floats, with a halo of up to `Reach` voxels. With `WholeRuns`, a read past either
/// end of the row takes the four floats at that end, and `finish` repeats the outermost.
template <int Reach, bool WholeRuns>
class FloatRowLoad {
 public:
  static constexpr bool kIsFloat = true;
  /// Whether a kernel that uses it may be limited to 128 registers.
  static constexpr bool kIsLean = WholeRuns;

  __device__ void start(const SurfaceView& in, Int3 at) {
    const auto read = [&](int offset) {
      if (!WholeRuns) return readFloats(in, at + Int3{offset, 0, 0});
      return surf3Dread<float4>(in.object,
                                min(max(at.x + offset, 0), in.size.x - 4) * sizeof(float),
                                clampIndex(at.y, in.size.y), clampIndex(at.z, in.size.z));
    };
    own_[0] = read(0);
    own_[1] = read(4);
    if (!isFirstOfRow() && !isLastOfRow()) return;
#pragma unroll
    for (int i = 0; i < kOuter; ++i)
      outer_[i] = read(4 * i + (isFirstOfRow() ? -4 * kOuter : kRun));
  }

  template <int Radius>
  __device__ FloatNeighbourhood<Radius> finish(int x, int width) const {
    FloatNeighbourhood<Radius> row;
    const float first = own_[0].x;
    const float last = own_[1].w;
#pragma unroll
    for (int i = 0; i < kRun; ++i) row.floats[Radius + i] = elementOf(own_, i);
#pragma unroll
    for (int i = 0; i < Radius; ++i) {
      const float before = __shfl_up_sync(~0U, elementOf(own_, kRun - 1 - i), 1);
      const float after = __shfl_down_sync(~0U, elementOf(own_, i), 1);
      row.floats[Radius - 1 - i] =
          x == 0 ? first : (isFirstOfRow() ? elementOf(outer_, 4 * kOuter - 1 - i) : before);
      row.floats[Radius + kRun + i] =
          x + kRun >= width ? last : (isLastOfRow() ? elementOf(outer_, i) : after);
    }
    return row;
  }

 private:
  static constexpr int kOuter = (Reach + 3) / 4;

  float4 own_[2] = {};
  float4 outer_[kOuter] = {};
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
