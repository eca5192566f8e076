// A thread owns one run of a few rows and marches along z, on packed pairs of voxels. It takes the
// least along y, then of its neighbours' results along x, and then of its last slices. The greatest
// is the least of the complements.

#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

constexpr int kReach = Engine::kNearbyReach;
constexpr int kPairs = kRun / 2;
/// The first and the last thread of a row only supply their neighbours.
constexpr Int3 kThreads{16, 8, 1};
constexpr int kWrittenRuns = kThreads.x - 2;
/// Surface reads bound the time, and each row is read by `1 + 2 * kReach / kOwnRows` threads.
constexpr int kOwnRows = 3;
constexpr int kReadRows = kOwnRows + 2 * kReach;
constexpr int kDepth = 24;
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

/// All reads are under way before any is used. Outside the volume along x, the rows are neutral.
__device__ void readRows(const SurfaceView& in, Int3 at, unsigned flip, Run (&rows)[kReadRows]) {
  const auto forEachRow = [&](const auto& visit) {
#pragma unroll
    for (int i = 0; i < kReadRows; ++i)
      visit(i, Int3{at.x, clampIndex(at.y + i - kReach, in.size.y), clampIndex(at.z, in.size.z)});
  };
  if (at.x < 0 || at.x >= in.size.x) {
    forEachRow([&](int i, Int3) { rows[i] = {{~flip, ~flip, ~flip, ~flip}}; });
  } else if (at.x + kRun <= in.size.x) {
    forEachRow([&](int i, Int3 start) { rows[i] = readRun<true>(in, start); });
  } else {
    ShortRun parts[kReadRows];
    forEachRow([&](int i, Int3 start) { parts[i] = ShortRun::read(in, start.y, start.z); });
    forEachRow([&](int i, Int3) { rows[i] = parts[i].filledUp(in.size.x); });
  }
  forEachRow([&](int i, Int3) { rows[i] = flipped(rows[i], flip); });
}

__global__ void __launch_bounds__(kThreads.x* kThreads.y, 4)
    extremeKernel(SurfaceView in, SurfaceView out, Int3 radius, unsigned flip, Box box) {
  const Int3 item = threadItem();
  const int lane = static_cast<int>(threadIdx.x);
  const Int3 at = firstVoxelOf(
      {static_cast<int>(blockIdx.x) * kWrittenRuns + lane - 1, item.y * kOwnRows, item.z * kDepth},
      box);
  const bool writes = lane > 0 && lane <= kWrittenRuns && at.x < box.end().x;
  const int endZ = min(at.z + kDepth, box.end().z);

  Run earlier[kOwnRows][2 * kReach] = {};
  for (int z = at.z - radius.z; z < endZ + radius.z; ++z) {
    Run rows[kReadRows];
    readRows(in, {at.x, at.y, z}, flip, rows);
#pragma unroll
    for (int own = 0; own < kOwnRows; ++own) {
      Run plane = rows[own + kReach];
#pragma unroll
      for (int dy = 1; dy <= kReach; ++dy) {
        if (dy <= radius.y)
          plane = least(plane, least(rows[own + kReach - dy], rows[own + kReach + dy]));
      }
      plane = leastAlongX(plane, radius.x);
      // `earlier[i]` is the least of the last i + 1 slices.
      Run* last = earlier[own];
      const Run result = radius.z == 0 ? plane : least(plane, radius.z == 1 ? last[1] : last[3]);
#pragma unroll
      for (int i = 2 * kReach - 1; i >= 0; --i) last[i] = i > 0 ? least(plane, last[i - 1]) : plane;
      if (writes && at.y + own < box.end().y && z - radius.z >= at.z)
        writeRun(out, {at.x, at.y + own, z - radius.z}, flipped(result, flip), box);
    }
  }
}

}  // namespace

void nearbyExtreme(const Array& in, const Array& out, Int3 radius, bool greatest, const Box& box,
                   const Stream& stream) {
  const Int3 blocks = covering(runsOf(box), {kWrittenRuns, kThreads.y * kOwnRows, kDepth}).blocks;
  launch("box extreme", extremeKernel, {blocks, kThreads}, stream, in.surface(), out.surface(),
         radius, greatest ? kHighest : 0U, box);
}

}  // namespace vxs::cuda
