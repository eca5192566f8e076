// A marching filter on packed pairs of voxels, in tiles of 64 x 28. The greatest is the least of
// the complements.

#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/marching.cuh"

namespace vxs::cuda {
namespace {

constexpr int kReach = Engine::kNearbyReach;
constexpr int kPairs = kRun / 2;
constexpr int kReadRows = 32;
constexpr int kTileRows = kReadRows - 2 * kReach;
constexpr int kThreads = kTileRuns * kReadRows;

static_assert(kReach == 2, "a neighbour supplies one pair");

__device__ uint4 least(const uint4& a, const uint4& b) {
  return {__vminu2(a.x, b.x), __vminu2(a.y, b.y), __vminu2(a.z, b.z), __vminu2(a.w, b.w)};
}

__device__ uint4 leastAlongX(const Neighbourhood& levels, int radius, unsigned flip) {
  unsigned row[kPairs + 2];
#pragma unroll
  for (int i = kPairs - 1; i <= 2 * kPairs; ++i)
    row[i - (kPairs - 1)] = levels.runs[i / kPairs].pairs[i % kPairs] ^ flip;
  const auto leastAt = [&](int i) {
    const unsigned near = __vminu2(__byte_perm(row[i], row[i + 1], 0x5432),
                                   __byte_perm(row[i + 1], row[i + 2], 0x5432));
    const unsigned own = radius > 0 ? __vminu2(row[i + 1], near) : row[i + 1];
    return radius > 1 ? __vminu2(own, __vminu2(row[i], row[i + 2])) : own;
  };
  return {leastAt(0), leastAt(1), leastAt(2), leastAt(3)};
}

template <bool WholeRuns>
__global__ void __launch_bounds__(kThreads, 4)
    extremeKernel(SurfaceView in, SurfaceView out, Int3 radius, unsigned flip, Box box, int depth) {
  __shared__ uint4 buffers[2][kReadRows][kTileRuns];
  const int run = threadIdx.x % kTileRuns;
  const int row = threadIdx.x / kTileRuns;
  const Int3 at = firstVoxelOf(
      {static_cast<int>(blockIdx.x) * kTileRuns + run,
       static_cast<int>(blockIdx.y) * kTileRows + row, static_cast<int>(blockIdx.z) * depth},
      box);
  const int endZ = min(at.z + depth, box.end().z);
  const bool writes = row < kTileRows && isBeforeEnd(at, box);

  RowLoad<WholeRuns> next;
  next.start(in, at + Int3{0, -kReach, -radius.z});
  uint4 last[2 * kReach] = {};  // the least of the last slice, of the last two, and so on
  for (int z = at.z - radius.z; z < endZ + radius.z; ++z) {
    auto& rows = buffers[z & 1];
    rows[row][run] = leastAlongX(next.template finish<kReach>(at.x, in.size.x), radius.x, flip);
    next.start(in, {at.x, at.y - kReach, z + 1});
    __syncthreads();
    if (!writes) continue;

    uint4 plane = rows[row + kReach][run];
#pragma unroll
    for (int dy = 1; dy <= kReach; ++dy) {
      if (dy <= radius.y)
        plane = least(plane, least(rows[row + kReach - dy][run], rows[row + kReach + dy][run]));
    }
    uint4 result = plane;
    if (radius.z == 1) result = least(plane, last[1]);
    if (radius.z == 2) result = least(plane, last[3]);
#pragma unroll
    for (int i = 2 * kReach - 1; i >= 0; --i) last[i] = i > 0 ? least(plane, last[i - 1]) : plane;
    if (z - radius.z >= at.z) {
      writeRun(out, {at.x, at.y, z - radius.z},
               {{result.x ^ flip, result.y ^ flip, result.z ^ flip, result.w ^ flip}}, box);
    }
  }
}

}  // namespace

void nearbyExtreme(const Array& in, const Array& out, Int3 radius, bool greatest, const Box& box,
                   int multiprocessors, const Stream& stream) {
  const auto code = hasWholeRuns(in) ? extremeKernel<true> : extremeKernel<false>;
  const March march = planMarch(code, kThreads, kTileRows, kReach, box, multiprocessors);
  launch("box extreme", code, march.shape, stream, in.surface(), out.surface(), radius,
         greatest ? ~0U : 0U, box, march.depth);
}

}  // namespace vxs::cuda
