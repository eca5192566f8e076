// Gradient magnitude in one march along z. The three components share their x and y passes. After
// the x pass a thread owns a few rows of one column, as many as its registers allow.

#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/marching.cuh"

namespace vxs::cuda {
namespace {

constexpr int kColumns = kTileRuns * kRun;
constexpr int kThreads = 6 * kColumns;
template <int Radius>
constexpr int kOwnRows = 16 / Radius;
template <int Radius>
constexpr int kTileRows = kThreads / kColumns* kOwnRows<Radius>;

template <int Radius>
struct Weights {
  Taps<Radius> smooth[3];
  Taps<Radius> derivative[3];
  float base;
  float factor;
};

/// The index of a column in a shared-memory row. Pairs of columns are swizzled within each group of
/// eight, so that neither writing rows nor reading columns causes bank conflicts.
__device__ int placeOf(int column) { return column ^ (column / (2 * kRun) * 2); }

template <int Radius>
__device__ void filterAlongX(const Neighbourhood& levels, const Weights<Radius>& weights,
                             float2* row, int run) {
  float smooth[kRun] = {};
  float derivative[kRun] = {};
#pragma unroll
  for (int i = -Radius; i < kRun + Radius; ++i) {
    const float value = levels[i] - weights.base;
    spread(value, i, weights.smooth[0], smooth);
    spread(value, i, weights.derivative[0], derivative);
  }
#pragma unroll
  for (int k = 0; k < kRun; k += 2) {
    *reinterpret_cast<float4*>(row + placeOf(run * kRun + k)) = {smooth[k], derivative[k],
                                                                 smooth[k + 1], derivative[k + 1]};
  }
}

template <int Radius, bool WholeRuns>
__global__ void __launch_bounds__(kThreads)
    gradientKernel(SurfaceView in, SurfaceView out, const __grid_constant__ Weights<Radius> weights,
                   Box box, int depth) {
  constexpr int kOwn = kOwnRows<Radius>;
  constexpr int kRows = kTileRows<Radius>;
  // Double buffering needs one barrier per slice. Results are written a slice later, 8 at a time.
  __shared__ __align__(16) float2 filtered[2][kRows + 2 * Radius][kColumns];
  __shared__ __align__(16) float results[2][kRows][kColumns];

  const int thread = threadIdx.x;
  const int run = thread % kTileRuns;
  const int row = thread / kTileRuns;
  const int column = thread % kColumns;
  const int firstOwnRow = thread / kColumns * kOwn;
  const Int3 at = firstVoxelOf(
      {static_cast<int>(blockIdx.x) * kTileRuns + run, static_cast<int>(blockIdx.y) * kRows + row,
       static_cast<int>(blockIdx.z) * depth},
      box);
  const int endZ = min(at.z + depth, box.end().z);
  const bool reads = row < kRows + 2 * Radius;

  RowLoad<WholeRuns> next;
  if (reads) next.start(in, at + Int3{0, -Radius, -Radius});
  RunningSums<Radius> sums[3][kOwn];

  for (int z = at.z - Radius; z <= endZ + Radius; ++z) {
    if (reads) {
      filterAlongX(next.template finish<Radius>(at.x, in.size.x), weights, filtered[z & 1][row],
                   run);
      next.start(in, {at.x, at.y - Radius, z + 1});
    }
    __syncthreads();
    if (const Int3 written{at.x, at.y, z - 1 - Radius};
        row < kRows && written.z >= at.z && isBeforeEnd(written, box)) {
      const float4* own = reinterpret_cast<const float4*>(results[~z & 1][row]) + 2 * run;
      writeFloats(out, written, own[0], box);
      writeFloats(out, written + Int3{kRun / 2, 0, 0}, own[1], box);
    }

    float parts[3][kOwn] = {};
#pragma unroll
    for (int i = 0; i < kOwn + 2 * Radius; ++i) {
      const float2 both = filtered[z & 1][firstOwnRow + i][placeOf(column)];
      spread(both.y, i - Radius, weights.smooth[1], parts[0]);
      spread(both.x, i - Radius, weights.derivative[1], parts[1]);
      spread(both.x, i - Radius, weights.smooth[1], parts[2]);
    }
#pragma unroll
    for (int k = 0; k < kOwn; ++k) {
      const float alongX = sums[0][k].advance(parts[0][k], weights.smooth[2]);
      const float alongY = sums[1][k].advance(parts[1][k], weights.smooth[2]);
      const float alongZ = sums[2][k].advance(parts[2][k], weights.derivative[2]);
      constexpr float kTiny = 1e-30F;  // keeps the reciprocal finite
      const float squared = alongX * alongX + alongY * alongY + alongZ * alongZ;
      results[z & 1][firstOwnRow + k][column] =
          weights.factor * (squared * rsqrtf(squared + kTiny));
    }
  }
}

template <int Radius>
void launchWithRadius(const Array& in, const Array& out, const kernels::GradientMagnitude& length,
                      const Box& box, int multiprocessors, const Stream& stream) {
  Weights<Radius> weights{{}, {}, length.base, length.factor};
  for (int axis = 0; axis < 3; ++axis) {
    weights.smooth[axis] = Taps<Radius>::of(length.parts[(axis + 1) % 3].weights[axis]);
    weights.derivative[axis] = Taps<Radius>::of(length.parts[axis].weights[axis]);
  }
  const auto code = hasWholeRuns(in) ? gradientKernel<Radius, true> : gradientKernel<Radius, false>;
  const March march = planMarch(code, kThreads, kTileRows<Radius>, Radius, box, multiprocessors);
  launch("gradient", code, march.shape, stream, in.surface(), out.surface(), weights, box,
         march.depth);
}

}  // namespace

void gradientMagnitude(const Array& in, const Array& out, const kernels::GradientMagnitude& length,
                       const Box& box, int multiprocessors, const Stream& stream) {
  static_assert(kernels::GradientMagnitude::kMaxRadius == kMarchingRadius);
  const auto start =
      longestRadius(length.parts[0]) <= 4 ? launchWithRadius<4> : launchWithRadius<8>;
  start(in, out, length, box, multiprocessors, stream);
}

}  // namespace vxs::cuda
