// Single-pass separable convolution: a block marches a tile of 64 x 32 voxels along z. At the
// largest radius, the running sums take 128 registers.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/marching.cuh"
#include "cuda/kernels/taps.cuh"

namespace vxs::cuda {
namespace {

constexpr int kTileRows = 32;
constexpr int kThreads = kTileRuns * kTileRows;

template <int Radius>
struct Weights {
  Taps<Radius> x;
  Taps<Radius> y;
  Taps<Radius> z;
  kernels::Sharpen::Blend blend;
  bool writesFloats;
};

/// One row of the tile after the x pass: the first four floats of each eight-voxel run, then the
/// last four of each. This order avoids shared-memory bank conflicts.
using SharedRow = float4[2 * kTileRuns];

template <int Radius, typename Row>
__device__ void filterAlongX(const Row& voxels, const Taps<Radius>& taps, SharedRow& row, int run) {
  float sums[kRun] = {};
#pragma unroll
  for (int i = -Radius; i < kRun + Radius; ++i) spread(voxels[i], i, taps, sums);
  row[run] = {sums[0], sums[1], sums[2], sums[3]};
  row[kTileRuns + run] = {sums[4], sums[5], sums[6], sums[7]};
}

/// Filters 4 columns of 2 rows per thread, which needs half the reads of 8 columns of 1 row.
template <int Radius>
__device__ void filterAlongY(const SharedRow* rows, int column, const Taps<Radius>& taps,
                             float (&sums)[4][2]) {
#pragma unroll
  for (int row = 0; row < 2 * Radius + 2; ++row) {
    const float4 four = rows[row][column];
    const float values[] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int k = 0; k < 4; ++k) spread(values[k], row - Radius, taps, sums[k]);
  }
}

/// Two threads each hold four voxels of two rows. After the swap, each has eight voxels of one row.
__device__ Run swapHalves(const Run& own, bool second) {
  const auto swap = [&](int i) {
    return __shfl_xor_sync(~0U, second ? own.pairs[i] : own.pairs[i + 2], kTileRuns);
  };
  const unsigned a = swap(0);
  const unsigned b = swap(1);
  return second ? Run{{a, b, own.pairs[2], own.pairs[3]}} : Run{{own.pairs[0], own.pairs[1], a, b}};
}

/// `Load` is the `RowLoad` or `FloatRowLoad` that suits the volume. Only a kernel that `Blends` may
/// write floats from grey levels.
template <int Radius, typename Load, bool Blends>
__global__ void __launch_bounds__(kThreads, Radius <= 4 && Load::kIsLean ? 2 : 1)
    convolveKernel(SurfaceView in, SurfaceView out, const __grid_constant__ Weights<Radius> weights,
                   Box box, int depth) {
  constexpr int kHaloRows = 2 * Radius;
  __shared__ SharedRow buffers[2][kTileRows + kHaloRows];

  const int thread = threadIdx.x;
  const int run = thread % kTileRuns;
  const int row = thread / kTileRuns;
  const Int3 at = firstVoxelOf(
      {static_cast<int>(blockIdx.x) * kTileRuns + run,
       static_cast<int>(blockIdx.y) * kTileRows + row, static_cast<int>(blockIdx.z) * depth},
      box);
  const int endZ = min(at.z + depth, box.end().z);
  const bool hasHaloRow = row < kHaloRows;

  Load next;
  Load nextHalo;
  const auto startLoads = [&](int z) {
    next.start(in, {at.x, at.y - Radius, z});
    if (hasHaloRow) nextHalo.start(in, {at.x, at.y - Radius + kTileRows, z});
  };
  startLoads(at.z - Radius);
  RunningSums<Radius> sums[kRun];

  for (int z = at.z - Radius; z < endZ + Radius; ++z) {
    // Double buffering needs only one barrier per slice.
    SharedRow* rows = buffers[z & 1];
    const auto filter = [&](const Load& load, SharedRow& target) {
      filterAlongX(load.template finish<Radius>(at.x, in.size.x), weights.x, target, run);
    };
    filter(next, rows[row]);
    if (hasHaloRow) filter(nextHalo, rows[row + kTileRows]);
    // Load the next slice only now. Earlier loads land in other registers, and moving them stalls.
    startLoads(z + 1);
    __syncthreads();

    const Int3 written{at.x, at.y, z - Radius};
    const auto firstOfFour = [&](int i) { return written + Int3{4 * (row % 2), i - row % 2, 0}; };
    float4 centres[2] = {};
    if constexpr (Blends) {
#pragma unroll
      for (int i = 0; i < 2; ++i) centres[i] = readFour<Load::kIsFloat>(in, firstOfFour(i));
    }
    float plane[4][2] = {};
    filterAlongY(rows + (row & ~1), thread % (2 * kTileRuns), weights.y, plane);
    const Eight results = Eight::of([&](int k) {
      const float sum = sums[k].advance(plane[k % 4][k / 4], weights.z);
      return Blends ? weights.blend(sum, elementOf(centres, k)) : sum;
    });
    if (Load::kIsFloat || (Blends && weights.writesFloats)) {
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const float* four = results.at + 4 * i;
        if (written.z >= at.z && isBeforeEnd(firstOfFour(i), box))
          writeFloats(out, firstOfFour(i), {four[0], four[1], four[2], four[3]}, box);
      }
    } else {
      const Run halves = makeRun([&](int k) {
        return roundToLevel(Blends ? fminf(fmaxf(results.at[k], 0), kMaxLevel) : results.at[k]);
      });
      const Run result = swapHalves(halves, row % 2 == 1);
      if (written.z >= at.z && isBeforeEnd(written, box)) writeRun(out, written, result, box);
    }
  }
}

template <int Radius, bool Blends = false>
void launchWithRadius(const Array& in, const Array& out, const SeparableKernel& kernel,
                      const kernels::Sharpen::Blend& blend, const Box& box, int multiprocessors,
                      const Stream& stream) {
  const auto along = [&](int axis) { return Taps<Radius>::of(kernel.weights[axis]); };
  auto code = hasWholeRuns(in) ? convolveKernel<Radius, RowLoad<true>, Blends>
                               : convolveKernel<Radius, RowLoad<false>, Blends>;
  if (in.type() == VoxelType::Float32)
    code = hasWholeRuns(in) ? convolveKernel<Radius, FloatRowLoad<Radius, true>, Blends>
                            : convolveKernel<Radius, FloatRowLoad<Radius, false>, Blends>;
  const March march = planMarch(code, kThreads, kTileRows, Radius, box, multiprocessors);
  launch("one-pass convolution", code, march.shape, stream, in.surface(), out.surface(),
         Weights<Radius>{along(0), along(1), along(2), blend, out.type() == VoxelType::Float32},
         box, march.depth);
}

}  // namespace

static_assert(kernels::Convolve::kMaxFloatRadius <= kMarchingRadius);

bool fitsOnePass(const SeparableKernel& kernel) { return longestRadius(kernel) <= kMarchingRadius; }

void convolveInOnePass(const Array& in, const Array& out, const SeparableKernel& kernel,
                       const Box& box, int multiprocessors, const Stream& stream) {
  constexpr std::array kLaunchers{launchWithRadius<2>, launchWithRadius<4>, launchWithRadius<6>,
                                  launchWithRadius<8>};
  kLaunchers.at(std::max(longestRadius(kernel) - 1, 0) / 2)(in, out, kernel, {}, box,
                                                            multiprocessors, stream);
}

void sharpenInOnePass(const Array& in, const Array& out, const kernels::Sharpen& filter,
                      const Box& box, int multiprocessors, const Stream& stream) {
  static_assert(kernels::Sharpen::kMaxRadius == kMarchingRadius);
  const auto start =
      longestRadius(filter.weights) <= 4 ? launchWithRadius<4, true> : launchWithRadius<8, true>;
  start(in, out, filter.weights, filter.blend, box, multiprocessors, stream);
}

}  // namespace vxs::cuda
