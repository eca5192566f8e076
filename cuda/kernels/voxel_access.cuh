#pragma once

#include "cuda/runtime/array.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Voxel access for CUDA kernels. A surface reaches full bandwidth only when each thread moves 16
// bytes (0.135 ms against 0.44 ms with 2, for a copy of 512^3 on an H200), so the unit is a `Run`:
// eight voxels along x, from a multiple of eight. An access that crosses the end of a row fails as
// a whole, so the last run of a row may go voxel by voxel.
namespace vxs::cuda {

inline constexpr int kRun = 8;
inline constexpr unsigned kWholeRun = 0xFF;  ///< A mask with a bit set for each voxel of a run.

/// Eight voxels, packed in pairs.
struct Run {
  unsigned pairs[kRun / 2];

  __device__ Level operator[](int i) const {
    return static_cast<Level>(pairs[i / 2] >> (i % 2 * 16));
  }
};

__device__ inline unsigned packPair(Level first, Level second) {
  return __byte_perm(first, second, 0x5410);
}

/// Packs `voxel(0)` to `voxel(7)` into a run.
template <typename Voxel>
__device__ Run makeRun(const Voxel& voxel) {
  Run run;
#pragma unroll
  for (int i = 0; i < kRun / 2; ++i) run.pairs[i] = packPair(voxel(2 * i), voxel(2 * i + 1));
  return run;
}

/// Sets a bit for each label in `owners` that passes `filter`. Labels below 32 share one lookup.
__device__ inline unsigned passing(const Run& owners, LabelFilter filter) {
  if (filter.bits == nullptr) return kWholeRun;
  constexpr unsigned kPastTheFirstWord = 0xFFE0FFE0;
  const auto& pairs = owners.pairs;
  unsigned bits = 0;
  if (((pairs[0] | pairs[1] | pairs[2] | pairs[3]) & kPastTheFirstWord) == 0) {
    const unsigned first = __ldg(filter.bits);
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits |= (first >> owners[i] & 1U) << i;
  } else {
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits |= (filter.passes(owners[i]) ? 1U : 0U) << i;
  }
  return bits;
}

/// Rounds `x`, which is not negative, down to the start of its eight-voxel `Run`.
VXS_HOST_DEVICE int runStart(int x) { return x & ~(kRun - 1); }

/// How many eight-voxel runs, rows and slices `box` touches.
VXS_HOST_DEVICE Int3 runsOf(const Box& box) {
  return {ceilDiv(box.end().x - runStart(box.origin.x), kRun), box.size.y, box.size.z};
}

/// Converts an index within `runsOf(box)` to the position of that run's first voxel.
__device__ inline Int3 firstVoxelOf(Int3 run, const Box& box) {
  return {runStart(box.origin.x) + run.x * kRun, box.origin.y + run.y, box.origin.z + run.z};
}

/// Whether `at` lies before the far corner of `box` on every axis.
__device__ inline bool isBeforeEnd(Int3 at, const Box& box) {
  const Int3 end = box.end();
  return at.x < end.x && at.y < end.y && at.z < end.z;
}

/// Reads one voxel. Outside the volume, the texture unit clamps `at` to the edge.
__device__ inline Level readVoxel(const TextureView& volume, Int3 at) {
  return tex3D<Level>(volume.object, at.x + 0.5F, at.y + 0.5F, at.z + 0.5F);
}

/// Reads single voxels of either type as floats. Outside the volume, the edge repeats.
struct NumberTexture {
  explicit NumberTexture(const Array& array)
      : texture(array.texture()), isFloat(array.type() == VoxelType::Float32) {}

  __device__ float operator()(Int3 at) const {
    return isFloat ? tex3D<float>(texture.object, at.x + 0.5F, at.y + 0.5F, at.z + 0.5F)
                   : readVoxel(texture, at);
  }

  TextureView texture;
  bool isFloat;
};

__device__ inline Level readVoxel(const SurfaceView& volume, Int3 at) {
  return surf3Dread<Level>(volume.object, at.x * sizeof(Level), at.y, at.z);
}

__device__ inline void writeVoxel(const SurfaceView& volume, Int3 at, Level level) {
  surf3Dwrite(level, volume.object, at.x * sizeof(Level), at.y, at.z);
}

/// Whether the row length is a multiple of eight, as in most scans. A kernel that is compiled for
/// this case has no branch around its loads, so they can all be in flight at once.
inline bool hasWholeRuns(const Array& volume) { return volume.size().x % kRun == 0; }

/// Reads eight voxels from `at`, which must be in the volume. Past the row's end, the last repeats.
template <bool WholeRuns = false>
__device__ Run readRun(const SurfaceView& volume, Int3 at) {
  if (WholeRuns || at.x + kRun <= volume.size.x) {
    const uint4 words = surf3Dread<uint4>(volume.object, at.x * sizeof(Level), at.y, at.z);
    return {{words.x, words.y, words.z, words.w}};
  }
  return makeRun([&](int i) {
    return readVoxel(volume, {min(at.x + i, volume.size.x - 1), at.y, at.z});
  });
}

/// A volume that may be absent, and then reads as 0.
struct Input {
  explicit Input(const Array* array)
      : surface(array != nullptr ? array->surface() : SurfaceView{}) {}

  __device__ Run runAt(Int3 at) const {
    return at.x < surface.size.x ? readRun(surface, at) : Run{};
  }

  SurfaceView surface;
};

/// The partial run at the end of a row whose length is no multiple of eight. Reading and padding
/// are separate calls, so that other work can hide the latency.
struct ShortRun {
  __device__ static ShortRun read(const SurfaceView& volume, int y, int z) {
    ShortRun part;
#pragma unroll
    for (int i = 0; i < kRun / 2 - 1; ++i) {
      part.pairs[i] =
          surf3Dread<unsigned>(volume.object, (runStart(volume.size.x) + 2 * i) * sizeof(Level), y,
                               z, cudaBoundaryModeZero);
    }
    part.last = readVoxel(volume, {volume.size.x - 1, y, z});
    return part;
  }

  /// Pads to eight voxels by repeating the last voxel of the row.
  __device__ Run filledUp(int width) const {
    const unsigned filler = packPair(last, last);
    const int wholePairs = width % kRun / 2;
    return {{wholePairs > 0 ? pairs[0] : filler, wholePairs > 1 ? pairs[1] : filler,
             wholePairs > 2 ? pairs[2] : filler, filler}};
  }

  unsigned pairs[kRun / 2 - 1];
  Level last;
};

/// Writes those of the eight voxels from `at` that lie within `box` along x.
__device__ inline void writeRun(const SurfaceView& volume, Int3 at, const Run& run,
                                const Box& box) {
  if (at.x >= box.origin.x && at.x + kRun <= box.end().x) {
    const uint4 words{run.pairs[0], run.pairs[1], run.pairs[2], run.pairs[3]};
    surf3Dwrite(words, volume.object, at.x * sizeof(Level), at.y, at.z);
    return;
  }
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    if (at.x + i >= box.origin.x && at.x + i < box.end().x)
      writeVoxel(volume, {at.x + i, at.y, at.z}, run[i]);
  }
}

/// Reads four floats from `at`, a multiple of four along x. Outside the volume, the edge repeats.
__device__ inline float4 readFloats(const SurfaceView& volume, Int3 at) {
  const int y = clampIndex(at.y, volume.size.y);
  const int z = clampIndex(at.z, volume.size.z);
  if (at.x >= 0 && at.x + 4 <= volume.size.x)
    return surf3Dread<float4>(volume.object, at.x * sizeof(float), y, z);
  const auto one = [&](int i) {
    return surf3Dread<float>(volume.object, clampIndex(at.x + i, volume.size.x) * sizeof(float), y,
                             z);
  };
  return {one(0), one(1), one(2), one(3)};
}

/// `readFloats` for either type of volume.
template <bool IsFloat>
__device__ float4 readFour(const SurfaceView& volume, Int3 at) {
  if (IsFloat) return readFloats(volume, at);
  const int y = clampIndex(at.y, volume.size.y);
  const int z = clampIndex(at.z, volume.size.z);
  if (at.x + 4 <= volume.size.x) {
    const auto four = surf3Dread<ushort4>(volume.object, at.x * sizeof(Level), y, z);
    return make_float4(four.x, four.y, four.z, four.w);
  }
  const auto one = [&](int i) {
    return readVoxel(volume, {min(at.x + i, volume.size.x - 1), y, z});
  };
  return make_float4(one(0), one(1), one(2), one(3));
}

/// Writes those of the four floats from `at`, a multiple of four along x, that lie within `box`.
__device__ inline void writeFloats(const SurfaceView& volume, Int3 at, float4 floats,
                                   const Box& box) {
  if (at.x >= box.origin.x && at.x + 4 <= box.end().x)
    return surf3Dwrite(floats, volume.object, at.x * sizeof(float), at.y, at.z);
  const float each[] = {floats.x, floats.y, floats.z, floats.w};
  for (int i = 0; i < 4; ++i) {
    if (at.x + i >= box.origin.x && at.x + i < box.end().x)
      surf3Dwrite(each[i], volume.object, (at.x + i) * sizeof(float), at.y, at.z);
  }
}

}  // namespace vxs::cuda
