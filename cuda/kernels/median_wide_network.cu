// The 5x5x5 median by a sorting network. A thread owns one pair of voxels and marches along z, two
// slices at a time. Each plane of 25 is sorted once, each two planes are merged once, and two
// neighbouring windows share the middle of the merge of their four common planes.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_pairs.cuh"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cuda {
namespace {

constexpr int kSide = 5;
constexpr int kPlane = kSide * kSide;
constexpr Int3 kThreads{16, 8, 1};
constexpr int kBlock = kThreads.x * kThreads.y;
/// The number of slices that a thread writes. It reads four more.
constexpr int kDepth = 64;

using Plane = Values<Pair, kPlane>;

/// A sorted plane spilled to shared memory, as the registers are full. It is private to a thread.
struct SpilledPlane {
  unsigned (*rows)[kBlock];
  int thread;

  __device__ void put(const Plane& plane) const {
#pragma unroll
    for (int i = 0; i < kPlane; ++i) rows[i][thread] = plane.at[i].bits;
  }
  __device__ Plane take() const {
    Plane plane;
#pragma unroll
    for (int i = 0; i < kPlane; ++i) plane.at[i].bits = rows[i][thread];
    return plane;
  }
};

__device__ __forceinline__ Plane sortedPlane(const TextureView& in, Int3 at) {
  // Three columns of pairs cover the five columns of both voxels' windows, so each is sorted once.
  Values<Pair, kSide> columns[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
#pragma unroll
    for (int row = 0; row < kSide; ++row) {
      const Int3 first = at + Int3{2 * i - 2, row - 2, 0};
      columns[i].at[row] = {packPair(readVoxel(in, first), readVoxel(in, first + Int3{1, 0, 0}))};
    }
    columns[i] = sorted(columns[i]);
  }
  Values<Pair, kSide> left;
  Values<Pair, kSide> right;
#pragma unroll
  for (int row = 0; row < kSide; ++row) {
    left.at[row] = straddle(columns[0].at[row], columns[1].at[row]);
    right.at[row] = straddle(columns[1].at[row], columns[2].at[row]);
  }
  return merge(merge(merge(columns[0], left), columns[1]), merge(right, columns[2]));
}

__global__ void __launch_bounds__(kBlock) medianKernel(TextureView in, SurfaceView out, Box box) {
  __shared__ unsigned sharedMemory[3][kPlane][kBlock];
  const int thread = threadIdx.y * kThreads.x + threadIdx.x;
  const Int3 item = threadItem();
  const Int3 at = box.origin + Int3{2 * item.x, item.y, item.z * kDepth};
  if (!isBeforeEnd(at, box)) return;
  const int endZ = min(at.z + kDepth, box.end().z);
  const auto write = [&](int z, Pair medians) {
    if (z < at.z || z >= endZ) return;
    writeVoxel(out, {at.x, at.y, z}, static_cast<Level>(medians.bits));
    if (at.x + 1 < box.end().x)
      writeVoxel(out, {at.x + 1, at.y, z}, static_cast<Level>(medians.bits >> 16));
  };

  // When the iteration for slices z and z + 1 starts, these variables hold the sorted planes that
  // they name, relative to z. The first two iterations only fill the variables.
  SpilledPlane twoBefore{sharedMemory[0], thread};
  SpilledPlane own{sharedMemory[1], thread};
  const SpilledPlane oneAfter{sharedMemory[2], thread};
  Values<Pair, 2 * kPlane> oneBeforeAndOwn = {};
  for (const SpilledPlane& spilled : {twoBefore, own, oneAfter}) spilled.put({});
#pragma unroll 1
  for (int z = at.z - 4; z < endZ; z += 2) {
    const Plane twoAfter = sortedPlane(in, {at.x, at.y, z + 2});
    const auto twoPlanesAfter = merge(oneAfter.take(), twoAfter);
    const Plane first = twoBefore.take();
    twoBefore.put(twoAfter);
    const auto common = merge(oneBeforeAndOwn, twoPlanesAfter);
    oneBeforeAndOwn = twoPlanesAfter;
    write(z, medianOfBoth(common, first));
    const Plane threeAfter = sortedPlane(in, {at.x, at.y, z + 3});
    write(z + 1, medianOfBoth(common, threeAfter));
    oneAfter.put(threeAfter);
    const SpilledPlane nextOwn = twoBefore;
    twoBefore = own;
    own = nextOwn;
  }
}

}  // namespace

void medianByWideNetwork(const Array& in, const Array& out, const Box& box, const Stream& stream) {
  launch("median by wide network", medianKernel,
         covering({ceilDiv(box.size.x, 2), box.size.y, ceilDiv(box.size.z, kDepth)}, kThreads),
         stream, in.texture(), out.surface(), box);
}

}  // namespace vxs::cuda
