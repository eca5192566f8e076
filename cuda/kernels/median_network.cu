// The 3x3x3 median by a sorting network. A thread marches 16 bytes of a row along z, two slices a
// round: four pairs of grey levels, or the sort keys of four floats.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_pairs.cuh"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cuda {
namespace {

constexpr Int3 kThreads{8, 16, 1};
/// The number of slices that a thread writes. It reads two more.
constexpr int kDepth = 32;
constexpr int kRegisters = 4;

/// For each of a thread's voxels, the nine values of one plane of its window, sorted.
template <typename Lanes>
struct SortedPlane {
  Values<Lanes, 9> windows[kRegisters];
};

template <bool WholeRuns>
struct LevelRows {
  using Lanes = Pair;
  static constexpr int kWidth = kRun;

  /// A row holds eight voxels, plus one pair made of their right and left neighbours. It is then a
  /// ring, in which every pair lies between its neighbours.
  static constexpr int kLength = kRegisters + 1;

  __device__ static void read(const SurfaceView& in, Int3 at, Pair (&row)[kLength]) {
    const Run run = readRun<WholeRuns>(in, at);
#pragma unroll
    for (int i = 0; i < kRegisters; ++i) row[i] = {run.pairs[i]};
    row[kRegisters] = {packPair(readVoxel(in, {min(at.x + kRun, in.size.x - 1), at.y, at.z}),
                                readVoxel(in, {max(at.x - 1, 0), at.y, at.z}))};
  }

  __device__ static Values<Pair, 3> around(const Pair (&row)[kLength], int i) {
    return {
        {straddle(row[(i + kRegisters) % kLength], row[i]), row[i], straddle(row[i], row[i + 1])}};
  }

  __device__ static void write(const SurfaceView& out, Int3 at, const Pair (&pairs)[kRegisters],
                               const Box& box) {
    writeRun(out, at, {{pairs[0].bits, pairs[1].bits, pairs[2].bits, pairs[3].bits}}, box);
  }
};

struct FloatRows {
  using Lanes = unsigned;
  static constexpr int kWidth = kRegisters;
  static constexpr int kLength = kRegisters + 2;

  __device__ static void read(const SurfaceView& in, Int3 at, unsigned (&row)[kLength]) {
    const auto beside = [&](int x) {
      return surf3Dread<float>(in.object, clampIndex(x, in.size.x) * sizeof(float), at.y, at.z);
    };
    const float4 own = readFloats(in, at);
    const float floats[] = {beside(at.x - 1), own.x, own.y, own.z, own.w, beside(at.x + kWidth)};
#pragma unroll
    for (int i = 0; i < kLength; ++i) row[i] = kernels::keyOf(floats[i]);
  }

  __device__ static Values<unsigned, 3> around(const unsigned (&row)[kLength], int i) {
    return {{row[i], row[i + 1], row[i + 2]}};
  }

  __device__ static void write(const SurfaceView& out, Int3 at, const unsigned (&keys)[kRegisters],
                               const Box& box) {
    using kernels::floatOfKey;
    writeFloats(
        out, at,
        {floatOfKey(keys[0]), floatOfKey(keys[1]), floatOfKey(keys[2]), floatOfKey(keys[3])}, box);
  }
};

template <typename Rows>
__device__ __forceinline__ auto sortPlane(const SurfaceView& in, Int3 at) {
  typename Rows::Lanes rows[3][Rows::kLength];
#pragma unroll
  for (int row = 0; row < 3; ++row)
    Rows::read(in, {at.x, clampIndex(at.y + row - 1, in.size.y), clampIndex(at.z, in.size.z)},
               rows[row]);
    // A column that is sorted once serves three windows.
#pragma unroll
  for (int i = 0; i < Rows::kLength; ++i) order(rows[0][i], rows[1][i], rows[2][i]);

  SortedPlane<typename Rows::Lanes> plane;
#pragma unroll
  for (int i = 0; i < kRegisters; ++i) {
#pragma unroll
    for (int row = 0; row < 3; ++row) {
      const auto three = Rows::around(rows[row], i);
#pragma unroll
      for (int column = 0; column < 3; ++column)
        plane.windows[i].at[3 * column + row] = three.at[column];
    }
    mergeTriples(plane.windows[i]);
  }
  return plane;
}

template <typename Rows>
__global__ void __launch_bounds__(kThreads.x* kThreads.y)
    medianKernel(SurfaceView in, SurfaceView out, Box box) {
  const Int3 item = threadItem();
  Int3 at{runStart(box.origin.x) + item.x * Rows::kWidth, box.origin.y + item.y,
          box.origin.z + item.z * kDepth};
  if (!isBeforeEnd(at, box)) return;
  const int endZ = min(at.z + kDepth, box.end().z);

  auto before = sortPlane<Rows>(in, at + Int3{0, 0, -1});
  auto first = sortPlane<Rows>(in, at);
  for (; at.z < endZ; at.z += 2) {
    const auto second = sortPlane<Rows>(in, at + Int3{0, 0, 1});
    const auto after = sortPlane<Rows>(in, at + Int3{0, 0, 2});
    typename Rows::Lanes medians[2][kRegisters];
#pragma unroll
    for (int i = 0; i < kRegisters; ++i) {
      const auto shared = merge(first.windows[i], second.windows[i]);
      medians[0][i] = medianOfBoth(shared, before.windows[i]);
      medians[1][i] = medianOfBoth(shared, after.windows[i]);
    }
    Rows::write(out, at, medians[0], box);
    if (at.z + 1 < endZ) Rows::write(out, at + Int3{0, 0, 1}, medians[1], box);
    before = second;
    first = after;
  }
}

}  // namespace

void medianByNetwork(const Array& in, const Array& out, const Box& box, const Stream& stream) {
  Int3 runs = runsOf(box);
  auto code = hasWholeRuns(in) ? medianKernel<LevelRows<true>> : medianKernel<LevelRows<false>>;
  if (in.type() == VoxelType::Float32) {
    code = medianKernel<FloatRows>;
    runs.x *= kRun / FloatRows::kWidth;
  }
  launch("median by network", code, covering({runs.x, runs.y, ceilDiv(runs.z, kDepth)}, kThreads),
         stream, in.surface(), out.surface(), box);
}

}  // namespace vxs::cuda
