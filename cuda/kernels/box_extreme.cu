// A thread owns one run and marches along z, on packed pairs of voxels. It takes the least of its
// rows, then of its neighbours' results along x, and then of its last slices. The greatest is the
// least of the complements.

#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

constexpr int kReach = Engine::kNearbyReach;
constexpr int kPairs = kRun / 2;
/// The first and the last thread of a row only supply their neighbours.
constexpr Int3 kThreads{16, 16, 1};
constexpr int kWrittenRuns = kThreads.x - 2;
constexpr int kDepth = 32;
constexpr unsigned kHighest = ~0U;

static_assert(kReach == 2, "a neighbour supplies one pair");

__device__ Run least(Run a, const Run& b) {
#pragma unroll
  for (int i = 0; i < kPairs; ++i) a.pairs[i] = __vminu2(a.pairs[i], b.pairs[i]);
  return a;
}

__device__ Run flipped(Run run, unsigned flip) {
#pragma unroll
  for (unsigned& pair : run.pairs) pair ^= flip;
  return run;
}

__device__ Run leastAlongX(const Run& own, int radius) {
  const unsigned row[] = {__shfl_up_sync(~0U, own.pairs[kPairs - 1], 1, kThreads.x),
                          own.pairs[0],
                          own.pairs[1],
                          own.pairs[2],
                          own.pairs[3],
                          __shfl_down_sync(~0U, own.pairs[0], 1, kThreads.x)};
  Run result = own;
#pragma unroll
  for (int i = 0; i < kPairs; ++i) {
    const unsigned near = __vminu2(__byte_perm(row[i], row[i + 1], 0x5432),
                                   __byte_perm(row[i + 1], row[i + 2], 0x5432));
    if (radius > 0) result.pairs[i] = __vminu2(result.pairs[i], near);
    if (radius > 1) result.pairs[i] = __vminu2(result.pairs[i], __vminu2(row[i], row[i + 2]));
  }
  return result;
}

template <bool WholeRuns>
__global__ void __launch_bounds__(kThreads.x* kThreads.y)
    extremeKernel(SurfaceView in, SurfaceView out, Int3 radius, unsigned flip, Box box) {
  const Int3 item = threadItem();
  const int lane = static_cast<int>(threadIdx.x);
  const Int3 at = firstVoxelOf(
      {static_cast<int>(blockIdx.x) * kWrittenRuns + lane - 1, item.y, item.z * kDepth}, box);
  const bool inside = at.x >= 0 && at.x < in.size.x;
  const bool writes = lane > 0 && lane <= kWrittenRuns && isBeforeEnd(at, box);
  const int endZ = min(at.z + kDepth, box.end().z);

  // Repeating the edge, or a row within the radius, changes no extreme.
  Run earlier[2 * kReach] = {};
  for (int z = at.z - radius.z; z < endZ + radius.z; ++z) {
    Run plane{{kHighest, kHighest, kHighest, kHighest}};
    if (inside) {
#pragma unroll
      for (int dy = -kReach; dy <= kReach; ++dy) {
        const int y = clampIndex(at.y + max(-radius.y, min(dy, radius.y)), in.size.y);
        plane = least(plane,
                      flipped(readRun<WholeRuns>(in, {at.x, y, clampIndex(z, in.size.z)}), flip));
      }
    }
    plane = leastAlongX(plane, radius.x);
    Run result = plane;
#pragma unroll
    for (int i = 2 * kReach - 1; i >= 0; --i) {
      if (i < 2 * radius.z) result = least(result, earlier[i]);
      earlier[i] = i > 0 ? earlier[i - 1] : plane;
    }
    if (writes && z - radius.z >= at.z)
      writeRun(out, {at.x, at.y, z - radius.z}, flipped(result, flip), box);
  }
}

}  // namespace

void nearbyExtreme(const Array& in, const Array& out, Int3 radius, bool greatest, const Box& box,
                   const Stream& stream) {
  const Int3 blocks = covering(runsOf(box), {kWrittenRuns, kThreads.y, kDepth}).blocks;
  launch("box extreme", hasWholeRuns(in) ? extremeKernel<true> : extremeKernel<false>,
         {blocks, kThreads}, stream, in.surface(), out.surface(), radius, greatest ? kHighest : 0U,
         box);
}

}  // namespace vxs::cuda
