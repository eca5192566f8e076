// The 3x3x3 median by a sorting network. A thread marches eight voxels along z, two slices a round.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_pairs.cuh"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cuda {
namespace {

constexpr Int3 kThreads{8, 16, 1};
/// The number of slices that a thread writes. It reads two more.
constexpr int kDepth = 32;
constexpr int kPairs = kRun / 2;

/// For each of a thread's eight voxels, the nine values of one plane of its window, sorted.
struct SortedPlane {
  Values<Pair, 9> pairs[kPairs];
};

template <bool WholeRuns>
__device__ __forceinline__ SortedPlane sortPlane(const SurfaceView& in, Int3 at) {
  // Each of the three rows holds eight voxels, plus one pair made of their right and left
  // neighbours. The row is then a ring, in which every pair lies between its neighbours.
  constexpr int kRing = kPairs + 1;
  Pair rows[3][kRing];
#pragma unroll
  for (int row = 0; row < 3; ++row) {
    const int y = clampIndex(at.y + row - 1, in.size.y);
    const int z = clampIndex(at.z, in.size.z);
    const Run run = readRun<WholeRuns>(in, {at.x, y, z});
#pragma unroll
    for (int i = 0; i < kPairs; ++i) rows[row][i] = {run.pairs[i]};
    rows[row][kPairs] = {packPair(readVoxel(in, {min(at.x + kRun, in.size.x - 1), y, z}),
                                  readVoxel(in, {max(at.x - 1, 0), y, z}))};
  }
  // A column that is sorted once serves three windows.
#pragma unroll
  for (int i = 0; i < kRing; ++i) order(rows[0][i], rows[1][i], rows[2][i]);

  SortedPlane plane;
#pragma unroll
  for (int i = 0; i < kPairs; ++i) {
    Values<Pair, 9>& window = plane.pairs[i];
#pragma unroll
    for (int row = 0; row < 3; ++row) {
      window.at[row] = straddle(rows[row][(i + kPairs) % kRing], rows[row][i]);
      window.at[3 + row] = rows[row][i];
      window.at[6 + row] = straddle(rows[row][i], rows[row][i + 1]);
    }
    mergeTriples(window);
  }
  return plane;
}

template <bool WholeRuns>
__global__ void __launch_bounds__(kThreads.x* kThreads.y)
    medianKernel(SurfaceView in, SurfaceView out, Box box) {
  const Int3 item = threadItem();
  Int3 at = firstVoxelOf({item.x, item.y, item.z * kDepth}, box);
  if (!isBeforeEnd(at, box)) return;
  const int endZ = min(at.z + kDepth, box.end().z);

  SortedPlane before = sortPlane<WholeRuns>(in, at + Int3{0, 0, -1});
  SortedPlane first = sortPlane<WholeRuns>(in, at);
  for (; at.z < endZ; at.z += 2) {
    const SortedPlane second = sortPlane<WholeRuns>(in, at + Int3{0, 0, 1});
    const SortedPlane after = sortPlane<WholeRuns>(in, at + Int3{0, 0, 2});
    Run medians[2];
#pragma unroll
    for (int i = 0; i < kPairs; ++i) {
      const auto shared = merge(first.pairs[i], second.pairs[i]);
      medians[0].pairs[i] = medianOfBoth(shared, before.pairs[i]).bits;
      medians[1].pairs[i] = medianOfBoth(shared, after.pairs[i]).bits;
    }
    writeRun(out, at, medians[0], box);
    if (at.z + 1 < endZ) writeRun(out, at + Int3{0, 0, 1}, medians[1], box);
    before = second;
    first = after;
  }
}

}  // namespace

void medianByNetwork(const Array& in, const Array& out, const Box& box, const Stream& stream) {
  const Int3 runs = runsOf(box);
  launch("median by network", hasWholeRuns(in) ? medianKernel<true> : medianKernel<false>,
         covering({runs.x, runs.y, ceilDiv(runs.z, kDepth)}, kThreads), stream, in.surface(),
         out.surface(), box);
}

}  // namespace vxs::cuda
