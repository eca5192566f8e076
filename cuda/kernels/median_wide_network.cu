// The 5x5x5 median by a sorting network. A thread owns one pair of grey levels, or the sort key of
// one float, and marches along z, two slices at a time. Each plane of 25 is sorted once, each two
// planes are merged once, and two neighbouring windows share the middle of the merge of their four
// common planes.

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

template <typename Lanes>
using Plane = Values<Lanes, kPlane>;

/// A sorted plane spilled to shared memory, as the registers are full. It is private to a thread.
template <typename Lanes>
struct SpilledPlane {
  Lanes (*rows)[kBlock];
  int thread;

  __device__ void put(const Plane<Lanes>& plane) const {
#pragma unroll
    for (int i = 0; i < kPlane; ++i) rows[i][thread] = plane.at[i];
  }
  __device__ Plane<Lanes> take() const {
    Plane<Lanes> plane;
#pragma unroll
    for (int i = 0; i < kPlane; ++i) plane.at[i] = rows[i][thread];
    return plane;
  }
};

template <typename Lanes>
__device__ Plane<Lanes> sortedPlane(const TextureView& in, Int3 at);

template <>
__device__ __forceinline__ Plane<unsigned> sortedPlane(const TextureView& in, Int3 at) {
  Plane<unsigned> keys;
#pragma unroll
  for (int i = 0; i < kPlane; ++i) {
    keys.at[i] = kernels::keyOf(
        tex3D<float>(in.object, at.x + i % kSide - 1.5F, at.y + i / kSide - 1.5F, at.z + 0.5F));
  }
  return sorted(keys);
}

template <>
__device__ __forceinline__ Plane<Pair> sortedPlane(const TextureView& in, Int3 at) {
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

template <typename Lanes>
constexpr int kVoxelsIn = std::is_same_v<Lanes, Pair> ? 2 : 1;

template <typename Lanes>
__global__ void __launch_bounds__(kBlock) medianKernel(TextureView in, SurfaceView out, Box box) {
  __shared__ Lanes sharedMemory[3][kPlane][kBlock];
  const int thread = threadIdx.y * kThreads.x + threadIdx.x;
  const Int3 item = threadItem();
  const Int3 at = box.origin + Int3{kVoxelsIn<Lanes> * item.x, item.y, item.z * kDepth};
  if (!isBeforeEnd(at, box)) return;
  const int endZ = min(at.z + kDepth, box.end().z);
  const auto write = [&](int z, Lanes medians) {
    if (z < at.z || z >= endZ) return;
    if constexpr (std::is_same_v<Lanes, Pair>) {
      writeVoxel(out, {at.x, at.y, z}, static_cast<Level>(medians.bits));
      if (at.x + 1 < box.end().x)
        writeVoxel(out, {at.x + 1, at.y, z}, static_cast<Level>(medians.bits >> 16));
    } else {
      surf3Dwrite(kernels::floatOfKey(medians), out.object, at.x * sizeof(float), at.y, z);
    }
  };

  // When the iteration for slices z and z + 1 starts, these variables hold the sorted planes that
  // they name, relative to z. The first two iterations only fill the variables.
  SpilledPlane<Lanes> twoBefore{sharedMemory[0], thread};
  SpilledPlane<Lanes> own{sharedMemory[1], thread};
  const SpilledPlane<Lanes> oneAfter{sharedMemory[2], thread};
  Values<Lanes, 2 * kPlane> oneBeforeAndOwn = {};
  for (const SpilledPlane<Lanes>& spilled : {twoBefore, own, oneAfter}) spilled.put({});
#pragma unroll 1
  for (int z = at.z - 4; z < endZ; z += 2) {
    const Plane<Lanes> twoAfter = sortedPlane<Lanes>(in, {at.x, at.y, z + 2});
    const auto twoPlanesAfter = merge(oneAfter.take(), twoAfter);
    const Plane<Lanes> first = twoBefore.take();
    twoBefore.put(twoAfter);
    const auto common = merge(oneBeforeAndOwn, twoPlanesAfter);
    oneBeforeAndOwn = twoPlanesAfter;
    write(z, medianOfBoth(common, first));
    const Plane<Lanes> threeAfter = sortedPlane<Lanes>(in, {at.x, at.y, z + 3});
    write(z + 1, medianOfBoth(common, threeAfter));
    oneAfter.put(threeAfter);
    const SpilledPlane<Lanes> nextOwn = twoBefore;
    twoBefore = own;
    own = nextOwn;
  }
}

}  // namespace

void medianByWideNetwork(const Array& in, const Array& out, const Box& box, const Stream& stream) {
  const bool isFloat = in.type() == VoxelType::Float32;
  launch("median by wide network", isFloat ? medianKernel<unsigned> : medianKernel<Pair>,
         covering({ceilDiv(box.size.x, isFloat ? 1 : 2), box.size.y, ceilDiv(box.size.z, kDepth)},
                  kThreads),
         stream, in.texture(), out.surface(), box);
}

}  // namespace vxs::cuda
