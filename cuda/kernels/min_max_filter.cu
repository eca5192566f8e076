// Minimum and maximum filters on packed voxel pairs or on floats. A block marches a 64 x 28 tile
// along z.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/marching.cuh"

namespace vxs::cuda {
namespace {

constexpr int kMaxRadius = kernels::SmallMinMax::kMaxRadius;
constexpr int kPairs = kRun / 2;
constexpr int kReadRows = 32;
constexpr int kTileRows = kReadRows - 2 * kMaxRadius;
constexpr int kThreads = kTileRuns * kReadRows;

static_assert(kMaxRadius == 2, "a neighbour supplies one pair");

/// The minimum or maximum of three packed voxel pairs, which is one instruction on recent GPUs.
template <bool IsMax>
__device__ unsigned extreme(unsigned a, unsigned b, unsigned c) {
  return IsMax ? __vimax3_u16x2(a, b, c) : __vimin3_u16x2(a, b, c);
}

template <bool IsMax>
__device__ uint4 extreme(const uint4& a, const uint4& b, const uint4& c) {
  return {extreme<IsMax>(a.x, b.x, c.x), extreme<IsMax>(a.y, b.y, c.y),
          extreme<IsMax>(a.z, b.z, c.z), extreme<IsMax>(a.w, b.w, c.w)};
}

template <bool IsMax>
__device__ float extreme(float a, float b, float c) {
  return IsMax ? fmaxf(fmaxf(a, b), c) : fminf(fminf(a, b), c);
}

struct alignas(16) FloatRun {
  float at[kRun];
};

template <bool IsMax>
__device__ FloatRun extreme(const FloatRun& a, const FloatRun& b, const FloatRun& c) {
  FloatRun result;
#pragma unroll
  for (int i = 0; i < kRun; ++i) result.at[i] = extreme<IsMax>(a.at[i], b.at[i], c.at[i]);
  return result;
}

/// Returns the minimum or maximum of `at(-radius)` to `at(radius)`.
template <bool IsMax, typename At>
__device__ auto extremeWithin(int radius, const At& at) {
  auto result = at(0);
#pragma unroll
  for (int reach = 1; reach <= kMaxRadius; ++reach) {
    if (reach <= radius) result = extreme<IsMax>(result, at(-reach), at(reach));
  }
  return result;
}

template <bool IsMax>
__device__ uint4 extremeAlongX(const Neighbourhood& levels, int radius) {
  const auto pair = [&](int i) { return levels.runs[i / kPairs].pairs[i % kPairs]; };
  const auto around = [&](int i) {
    return extremeWithin<IsMax>(radius, [&](int offset) {
      const int first = kRun + 2 * i + offset;
      return first % 2 == 0 ? pair(first / 2)
                            : __byte_perm(pair(first / 2), pair(first / 2 + 1), 0x5432);
    });
  };
  return {around(0), around(1), around(2), around(3)};
}

template <bool IsMax>
__device__ FloatRun extremeAlongX(const FloatNeighbourhood<kMaxRadius>& floats, int radius) {
  FloatRun result;
#pragma unroll
  for (int i = 0; i < kRun; ++i)
    result.at[i] = extremeWithin<IsMax>(radius, [&](int offset) { return floats[i + offset]; });
  return result;
}

__device__ void write(const SurfaceView& out, Int3 at, const uint4& pairs, const Box& box) {
  writeRun(out, at, {{pairs.x, pairs.y, pairs.z, pairs.w}}, box);
}

__device__ void write(const SurfaceView& out, Int3 at, const FloatRun& run, const Box& box) {
#pragma unroll
  for (int i = 0; i < kRun; i += 4)
    writeFloats(out, at + Int3{i, 0, 0}, {run.at[i], run.at[i + 1], run.at[i + 2], run.at[i + 3]},
                box);
}

/// With `FullRadius`, the radius is `kMaxRadius` on every axis. `Load` is the `RowLoad` or
/// `FloatRowLoad` that suits the volume.
template <bool IsMax, bool FullRadius, typename Load>
__global__ void __launch_bounds__(kThreads, Load::kIsFloat ? 2 : 4)
    extremeKernel(SurfaceView in, SurfaceView out, Int3 radius, Box box, int depth) {
  using Voxels = std::conditional_t<Load::kIsFloat, FloatRun, uint4>;
  __shared__ Voxels buffers[2][kReadRows][kTileRuns];
  if (FullRadius) radius = {kMaxRadius, kMaxRadius, kMaxRadius};
  const int run = threadIdx.x % kTileRuns;
  const int row = threadIdx.x / kTileRuns;
  const Int3 at = firstVoxelOf(
      {static_cast<int>(blockIdx.x) * kTileRuns + run,
       static_cast<int>(blockIdx.y) * kTileRows + row, static_cast<int>(blockIdx.z) * depth},
      box);
  const int endZ = min(at.z + depth, box.end().z);
  const bool writes = row < kTileRows && isBeforeEnd(at, box);

  constexpr int kAhead = 2;  // two slices are loaded ahead; one is 6% slower on an H200
  Load loads[kAhead];
#pragma unroll
  for (int i = 0; i < kAhead; ++i) loads[i].start(in, at + Int3{0, -kMaxRadius, i - radius.z});
  // For the last two slices: the 2D result, and the extreme of the three slices that end there.
  Voxels planes[2] = {};
  Voxels triples[2] = {};
  for (int even = at.z - radius.z; even < endZ + radius.z; even += 2) {
#pragma unroll
    for (int turn = 0; turn < 2; ++turn) {
      const int z = even + turn;
      auto& rows = buffers[turn];
      auto& load = loads[turn];
      rows[row][run] =
          extremeAlongX<IsMax>(load.template finish<kMaxRadius>(at.x, in.size.x), radius.x);
      load.start(in, {at.x, at.y - kMaxRadius, z + kAhead});
      __syncthreads();
      if (!writes) continue;

      const Voxels plane =
          extremeWithin<IsMax>(radius.y, [&](int dy) { return rows[row + kMaxRadius + dy][run]; });
      const Voxels triple = extreme<IsMax>(plane, planes[0], planes[1]);
      Voxels result = radius.z == 0 ? plane : triple;
      if (radius.z == 2) result = extreme<IsMax>(triple, triple, triples[turn]);
      planes[turn] = plane;
      triples[turn] = triple;
      if (const int done = z - radius.z; done >= at.z && done < endZ)
        write(out, {at.x, at.y, done}, result, box);
    }
  }
}

template <bool IsMax, bool FullRadius>
auto kernelFor(const Array& in) {
  return hasWholeRuns(in) ? extremeKernel<IsMax, FullRadius, RowLoad<true>>
                          : extremeKernel<IsMax, FullRadius, RowLoad<false>>;
}

template <bool IsMax>
auto kernelFor(const Array& in, Int3 radius) {
  if (in.type() == VoxelType::Float32) {
    return hasWholeRuns(in) ? extremeKernel<IsMax, false, FloatRowLoad<kMaxRadius, true>>
                            : extremeKernel<IsMax, false, FloatRowLoad<kMaxRadius, false>>;
  }
  return radius == Int3{kMaxRadius, kMaxRadius, kMaxRadius} ? kernelFor<IsMax, true>(in)
                                                            : kernelFor<IsMax, false>(in);
}

}  // namespace

void smallMinMaxFilter(const Array& in, const Array& out, Int3 radius, bool isMax, const Box& box,
                       int multiprocessors, const Stream& stream) {
  const auto code = isMax ? kernelFor<true>(in, radius) : kernelFor<false>(in, radius);
  const March march = planMarch(code, kThreads, kTileRows, kMaxRadius, box, multiprocessors);
  launch("box extreme", code, march.shape, stream, in.surface(), out.surface(), radius, box,
         march.depth);
}

}  // namespace vxs::cuda
