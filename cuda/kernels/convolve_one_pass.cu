// A block owns a tile of 64 x 32 voxels and marches along z. For each slice it filters along x from
// registers into shared memory, along y from there, and along z into running sums in registers.

#include <algorithm>

#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

/// The halo along x is one run, and at this radius the running sums take 128 registers.
constexpr int kMaxRadius = kRun;
constexpr int kTileRuns = 8;
constexpr int kTileRows = 32;
constexpr int kThreads = kTileRuns * kTileRows;

template <int Radius>
struct Weights {
  float along[3][2 * Radius + 1];
};

/// What becomes of the sums: they are rounded, and written.
struct Rounding {
  __device__ float centred(float level) const { return level; }
  __device__ bool writes() const { return true; }
  __device__ Run finish(const float (&sums)[kRun], int /*slice*/) const {
    return makeRun([&](int k) { return roundToLevel(sums[k]); });
  }
};

/// Their squares add up over three launches of one shape, in each thread's own part of `squares`,
/// and the last launch writes the root.
struct AddingSquares {
  float4* squares;
  int part;
  float base;
  float factor;
  float ceiling;

  __device__ float centred(float level) const { return level - base; }
  __device__ bool writes() const { return part == 2; }
  __device__ Run finish(const float (&sums)[kRun], int slice) const {
    const std::int64_t tile =
        (std::int64_t{slice} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    float4* own = squares + tile * 2 * kThreads + threadIdx.x;
    const float4 a = part > 0 ? __ldcs(own) : float4{};
    const float4 b = part > 0 ? __ldcs(own + kThreads) : float4{};
    float totals[kRun] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
#pragma unroll
    for (int k = 0; k < kRun; ++k) totals[k] += sums[k] * sums[k];
    if (writes())
      return makeRun(
          [&](int k) { return roundToLevel(fminf(factor * sqrtf(totals[k]), ceiling)); });
    __stcs(own, {totals[0], totals[1], totals[2], totals[3]});
    __stcs(own + kThreads, {totals[4], totals[5], totals[6], totals[7]});
    return {};
  }
};

/// One row of the tile after the x pass, in fours: the first halves of its runs, then the second
/// halves. In this order, neighbouring threads use different banks.
using SharedRow = float4[2 * kTileRuns];

/// A run with those to its left and right, as loaded: clamped to the runs that exist.
struct Neighbourhood {
  Run runs[3];
};

template <bool WholeRuns>
__device__ Neighbourhood loadNeighbourhood(const SurfaceView& in, Int3 at) {
  const int y = clampIndex(at.y, in.size.y);
  const int z = clampIndex(at.z, in.size.z);
  const int lastRun = runStart(in.size.x - 1);
  Neighbourhood loaded;
#pragma unroll
  for (int i = 0; i < 3; ++i)
    loaded.runs[i] = readRun<WholeRuns>(in, {min(max(at.x + (i - 1) * kRun, 0), lastRun), y, z});
  return loaded;
}

/// Filters the run at `x`. The edge is repeated here, not on loading, so that nothing waits for a
/// load until a slice later.
template <int Radius, typename Ending>
__device__ void filterAlongX(Neighbourhood loaded, int x, int width, const float* weights,
                             const Ending& ending, float4& firstHalf, float4& secondHalf) {
  if (x == 0) loaded.runs[0] = makeRun([&](int) { return loaded.runs[1][0]; });
  if (x + kRun >= width) loaded.runs[2] = makeRun([&](int) { return loaded.runs[1][kRun - 1]; });
  float sums[kRun] = {};
#pragma unroll
  for (int i = kRun - Radius; i < 2 * kRun + Radius; ++i) {
    const float value = ending.centred(loaded.runs[i / kRun][i % kRun]);
#pragma unroll
    for (int k = 0; k < kRun; ++k) {
      const int tap = i - kRun - k + Radius;
      if (tap >= 0 && tap <= 2 * Radius) sums[k] += weights[tap] * value;
    }
  }
  firstHalf = {sums[0], sums[1], sums[2], sums[3]};
  secondHalf = {sums[4], sums[5], sums[6], sums[7]};
}

/// Four voxels in each of two rows, which halves the reads of eight voxels in one.
template <int Radius>
__device__ void filterAlongY(const SharedRow* rows, int column, const float* weights,
                             float (&sums)[kRun]) {
#pragma unroll
  for (int row = 0; row < 2 * Radius + 2; ++row) {
    const float4 four = rows[row][column];
    const float values[] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int k = 0; k < kRun; ++k) {
      const int tap = row - k / 4;
      if (tap >= 0 && tap <= 2 * Radius) sums[k] += weights[tap] * values[k % 4];
    }
  }
}

/// Adds a slice's `value` to the sums of all outputs that it reaches, moves them up by one, and
/// returns the one that is now complete.
template <int Radius>
__device__ float filterAlongZ(float value, const float* weights, float (&pending)[2 * Radius]) {
  const float complete = pending[0] + weights[2 * Radius] * value;
#pragma unroll
  for (int i = 1; i < 2 * Radius; ++i)
    pending[i - 1] = pending[i] + weights[2 * Radius - i] * value;
  pending[2 * Radius - 1] = weights[0] * value;
  return complete;
}

/// Two threads each hold half a run of two rows. After a swap, each has a whole run of one row.
__device__ Run swapHalves(const Run& own, bool second) {
  const auto swap = [&](int i) {
    return __shfl_xor_sync(~0U, second ? own.pairs[i] : own.pairs[i + 2], kTileRuns);
  };
  const unsigned a = swap(0);
  const unsigned b = swap(1);
  return second ? Run{{a, b, own.pairs[2], own.pairs[3]}} : Run{{own.pairs[0], own.pairs[1], a, b}};
}

template <int Radius, bool WholeRuns, typename Ending>
__global__ void __launch_bounds__(kThreads, Radius <= 4 ? 2 : 1)
    convolveKernel(SurfaceView in, SurfaceView out, const __grid_constant__ Weights<Radius> weights,
                   Ending ending, Box box, int depth) {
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

  Neighbourhood next = loadNeighbourhood<WholeRuns>(in, at + Int3{0, -Radius, -Radius});
  Neighbourhood nextHalo = {};
  if (hasHaloRow)
    nextHalo = loadNeighbourhood<WholeRuns>(in, at + Int3{0, kTileRows - Radius, -Radius});
  float pending[kRun][2 * Radius] = {};

  for (int z = at.z - Radius; z < endZ + Radius; ++z) {
    // Two buffers in turn need only one barrier a slice.
    SharedRow* rows = buffers[z & 1];
    const auto advance = [&](Neighbourhood& loaded, int offset) {
      filterAlongX<Radius>(loaded, at.x, in.size.x, weights.along[0], ending,
                           rows[row + offset][run], rows[row + offset][kTileRuns + run]);
      loaded = loadNeighbourhood<WholeRuns>(in, {at.x, at.y + offset - Radius, z + 1});
    };
    advance(next, 0);
    if (hasHaloRow) advance(nextHalo, kTileRows);
    __syncthreads();

    float plane[kRun] = {};
    filterAlongY<Radius>(rows + (row & ~1), thread % (2 * kTileRuns), weights.along[1], plane);
#pragma unroll
    for (int k = 0; k < kRun; ++k)
      plane[k] = filterAlongZ<Radius>(plane[k], weights.along[2], pending[k]);
    const Int3 written{at.x, at.y, z - Radius};
    if (written.z < at.z) continue;
    const Run result = swapHalves(ending.finish(plane, written.z - box.origin.z), row % 2 == 1);
    if (ending.writes() && isBeforeEnd(written, box)) writeRun(out, written, result, box);
  }
}

/// The slices that a block marches through. Shallow blocks repeat more halo, and deep ones may be
/// too few for the GPU's `slots`: this takes the depth at which the last block ends soonest.
int bestDepth(int tiles, int slices, int radius, int slots) {
  const auto duration = [&](int depth) {
    return std::int64_t{ceilDiv(tiles * ceilDiv(slices, depth), slots)} * (depth + 2 * radius);
  };
  constexpr int kMostParts = 64;
  int best = slices;
  for (int parts = 2; parts <= kMostParts; ++parts) {
    if (const int depth = ceilDiv(slices, parts); duration(depth) < duration(best)) best = depth;
  }
  return best;
}

Int3 tilesOf(const Box& box) { return covering(runsOf(box), {kTileRuns, kTileRows, 1}).blocks; }

template <int Radius, typename Ending>
void launchWithRadius(const Array& in, const Array& out, const SeparableKernel& kernel,
                      const Ending& ending, const Box& box, int multiprocessors,
                      const Stream& stream) {
  Weights<Radius> weights{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<float>& own = kernel.weights[axis];
    std::copy(own.begin(), own.end(), weights.along[axis] + Radius - kernel.radius()[axis]);
  }
  const auto code = hasWholeRuns(in) ? convolveKernel<Radius, true, Ending>
                                     : convolveKernel<Radius, false, Ending>;
  int blocksEach = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksEach, code, kThreads, 0),
        "plan a convolution");
  const Int3 tiles = tilesOf(box);
  const int depth = bestDepth(tiles.x * tiles.y, box.size.z, Radius, blocksEach * multiprocessors);
  launch("one-pass convolution", code,
         {{tiles.x, tiles.y, ceilDiv(box.size.z, depth)}, {kThreads, 1, 1}}, stream, in.surface(),
         out.surface(), weights, ending, box, depth);
}

int longestRadius(const SeparableKernel& kernel) {
  const Int3 radius = kernel.radius();
  return std::max({radius.x, radius.y, radius.z});
}

}  // namespace

bool fitsOnePass(const SeparableKernel& kernel) { return longestRadius(kernel) <= kMaxRadius; }

void convolveInOnePass(const Array& in, const Array& out, const SeparableKernel& kernel,
                       const Box& box, int multiprocessors, const Stream& stream) {
  // Other radii are padded with zero weights.
  constexpr std::array kLaunchers{launchWithRadius<2, Rounding>, launchWithRadius<4, Rounding>,
                                  launchWithRadius<6, Rounding>, launchWithRadius<8, Rounding>};
  kLaunchers.at(std::max(longestRadius(kernel) - 1, 0) / 2)(in, out, kernel, {}, box,
                                                            multiprocessors, stream);
}

void vectorLength(const Array& in, const Array& out, const VectorLength& length, const Box& box,
                  int multiprocessors, ScratchPool& scratch, const Stream& stream) {
  const auto squares = scratch.allocate(voxelCount(tilesOf(box)) * kThreads * kRun * sizeof(float));
  const auto start = longestRadius(length.parts[0]) <= 4 ? launchWithRadius<4, AddingSquares>
                                                         : launchWithRadius<8, AddingSquares>;
  for (int part = 0; part < 3; ++part) {
    start(in, out, length.parts[part],
          {static_cast<float4*>(squares.get()), part, length.base, length.factor, length.ceiling},
          box, multiprocessors, stream);
  }
}

}  // namespace vxs::cuda
