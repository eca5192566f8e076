// An optimised `AccumulateLabelSums` (label statistics) with the same results, compiled without
// fused multiply-adds. A block loads tiles 32 voxels wide into shared memory. A warp computes the
// normal of each boundary face together, and then threads sum the runs of each row.

#include "cuda/kernels/block_table.cuh"
#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/voxel_access.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/statistics.hpp"

namespace vxs::cuda {
namespace {

using kernels::AccumulateLabelSums;
using kernels::BoundaryFace;
using kernels::Count;
using kernels::kWordBits;
using kernels::Sums;

constexpr int kSide = 8;  ///< A tile's size along y and z. Each of its slices has a warp.
constexpr int kThreads = kSide * kLanes;
constexpr int kTilesInABlock = 4;
constexpr int kHalo = BoundaryFace::kRadius;
constexpr int kPaddedSide = kSide + 2 * kHalo;

/// A tile in shared memory. Rows are padded to an odd number of banks to avoid bank conflicts.
struct Tile {
  __device__ static int distanceTo(Int3 offset) {
    return static_cast<int>(linearIndex(offset, {kWordBits + 2 * kHalo + 2, kPaddedSide, 0}));
  }
  __device__ Level& labelAt(Int3 at) { return labels[distanceTo(at + Int3{kHalo, kHalo, kHalo})]; }

  Level labels[kPaddedSide * kPaddedSide * (kWordBits + 2 * kHalo + 2)];  ///< 0 outside the volume.
  Level levels[kSide][kSide][kWordBits + 2];
  float areas[kSide][kSide][kWordBits + 1];
};

/// Loads a tile with its halo. Returns whether this thread read any non-zero label.
__device__ bool load(Tile& tile, Int3 corner, const SurfaceView& values, const Input& labels) {
  constexpr Int3 kRuns{kWordBits / kRun + 2, kPaddedSide, kPaddedSide};
  unsigned met = 0;
#pragma unroll
  for (int first = 0; first < voxelCount(kRuns); first += kThreads) {
    const Int3 place = itemNumber(first + threadInBlock(), kRuns);
    if (place.z >= kRuns.z) break;
    const Int3 at{(place.x - 1) * kRun, place.y - kHalo, place.z - kHalo};
    const Run run = isInside(corner + at, values.size) ? labels.runAt(corner + at) : Run{};
    met |= run.pairs[0] | run.pairs[1] | run.pairs[2] | run.pairs[3];
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (const int x = at.x + i; x >= -kHalo && x < kWordBits + kHalo)
        tile.labelAt({x, at.y, at.z}) = corner.x + x < values.size.x ? run[i] : 0;
    }
  }
  const Int3 place = itemNumber(threadInBlock(), {kWordBits / kRun, kSide, kSide});
  if (const Int3 at = corner + Int3{place.x * kRun, place.y, place.z}; isInside(at, values.size)) {
    const Run run = readRun(values, at);
#pragma unroll
    for (int i = 0; i < kRun; ++i) tile.levels[place.z][place.y][place.x * kRun + i] = run[i];
  }
  return met != 0;
}

/// A gradient's three components (-512 to 512) are packed in one int, so one add sums all three.
constexpr int kPartBits = 11;

__device__ int packed(Int3 parts) {
  return parts.x + parts.y * (1 << kPartBits) + parts.z * (1 << 2 * kPartBits);
}

__device__ Int3 unpacked(int number) {
  const auto lowest = [](int parts) { return parts << (32 - kPartBits) >> (32 - kPartBits); };
  const int x = lowest(number);
  const int rest = (number - x) >> kPartBits;
  return {x, lowest(rest), (rest - lowest(rest)) >> kPartBits};
}

/// Returns the surface area of this lane's voxel in `row`. Each lane reads one position of a face's
/// window, for which `weights` holds the packed gradient weights.
__device__ float areaInRow(const Level* row, const int (&weights)[BoundaryFace::kLayers],
                           const kernels::Triple<float>& spacing) {
  const int lane = static_cast<int>(threadIdx.x);
  const Level own = row[lane];
  float area = 0;
  if (!__any_sync(~0U, own != 0)) return area;
#pragma unroll
  for (int number = 0; number < 6; ++number) {
    const BoundaryFace face{number};
    const int outward = Tile::distanceTo(face.outward());
    const bool shows = own != 0 && row[lane + outward] != own;
    const Level* window = row + Tile::distanceTo(face.offsetOf(0, lane % BoundaryFace::kPlaces));
    int gradient = 0;
    for (unsigned faces = __ballot_sync(~0U, shows); faces != 0; faces &= faces - 1) {
      const int x = kernels::lowestBit(faces);
      const Level label = row[x];
      int part = 0;
#pragma unroll
      for (int layer = 0; layer < BoundaryFace::kLayers; ++layer)
        part += window[x + layer * outward] == label ? weights[layer] : 0;
      const int sum = warpSum(part);
      if (x == lane) gradient = sum;
    }
    if (shows) area += face.area(unpacked(gradient), spacing);
  }
  return area;
}

/// Adds to sums in shared memory, in 32-bit halves, because 64-bit atomics there need a loop.
__device__ void addInBlock(Sums& sums, const Sums& more) {
  sums.include(
      more,
      [](Count& target, Count amount) {
        auto* halves = reinterpret_cast<unsigned*>(&target);
        const auto low = static_cast<unsigned>(amount);
        const unsigned carry = atomicAdd(&halves[0], low) + low < low ? 1 : 0;
        if (const unsigned high = (amount >> 32) + carry; high != 0) atomicAdd(&halves[1], high);
      },
      [](std::uint32_t& target, std::uint32_t value) {
        if (kernels::atomicLoad(target) < value) atomicMax(&target, value);
      });
}

__global__ void __launch_bounds__(kThreads)
    gatherKernel(AccumulateLabelSums kernel, SurfaceView values, Input labels, Box words) {
  __shared__ Tile tile;
  __shared__ BlockTable<Sums, 6> table;
  table.clear();
  const int lane = static_cast<int>(threadIdx.x);
  const int slice = static_cast<int>(threadIdx.y);
  int weights[BoundaryFace::kLayers];
#pragma unroll
  for (int layer = 0; layer < BoundaryFace::kLayers; ++layer)
    weights[layer] =
        lane < BoundaryFace::kPlaces ? packed(BoundaryFace::weightsOf(layer, lane)) : 0;

  for (int number = 0; number < kTilesInABlock; ++number) {
    const Int3 corner =
        words.origin + Int3{static_cast<int>(blockIdx.x) * kWordBits,
                            static_cast<int>(blockIdx.y) * kSide,
                            (static_cast<int>(blockIdx.z) * kTilesInABlock + number) * kSide};
    if (corner.z >= words.end().z) break;
    if (!__syncthreads_or(load(tile, corner, values, labels))) continue;
    const int rows = corner.z + slice < words.end().z ? min(kSide, words.end().y - corner.y) : 0;
    for (int y = 0; y < rows; ++y)
      tile.areas[slice][y][lane] = areaInRow(&tile.labelAt({0, y, slice}), weights, kernel.spacing);
    __syncwarp();

    // Four lanes share a row, by taking its runs in turn.
    constexpr int kSharers = kLanes / kSide;
    const int y = lane / kSharers;
    const Level* row = &tile.labelAt({0, y, slice});
    unsigned changes = 0;
    unsigned labelled = 0;
    for (int other = 0; other < rows; ++other) {
      const Level* own = &tile.labelAt({lane, other, slice});
      const unsigned rowChanges = __ballot_sync(~0U, lane == 0 || own[0] != own[-1]);
      const unsigned rowLabelled = __ballot_sync(~0U, own[0] != 0);
      if (other == y) changes = rowChanges;
      if (other == y) labelled = rowLabelled;
    }
    const auto without = [](unsigned bits, int lowest) {
      for (int i = 0; i < lowest; ++i) bits &= bits - 1;
      return bits;
    };
    for (unsigned starts = without(changes & labelled, lane % kSharers); starts != 0;
         starts = without(starts, kSharers)) {
      const int first = kernels::lowestBit(starts);
      const unsigned later = changes & ~kernels::bitsUpTo(first);
      const int end = later != 0 ? kernels::lowestBit(later) : kWordBits;
      const Int3 start = corner + Int3{first, y, slice};
      const kernels::Node owner = kernel.ownerOf(start, row[first]);
      if (owner >= kernel.sumCount) continue;
      const Sums sums = AccumulateLabelSums::sumsOfRun(start, end - first, row[first], [&](int x) {
        return AccumulateLabelSums::Voxel{tile.levels[slice][y][x - corner.x],
                                          tile.areas[slice][y][x - corner.x]};
      });
      Sums* own = table.find(owner);
      own != nullptr ? addInBlock(*own, sums) : kernel.add(owner, sums);
    }
    __syncthreads();
  }
  table.forEach([&](kernels::Node owner, const Sums& sums) { kernel.add(owner, sums); });
}

void launchChunk(const AccumulateLabelSums& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("label statistics", gatherKernel,
         {covering(items.size, {1, kSide, kSide * kTilesInABlock}).blocks, {kLanes, kSide, 1}},
         stream, kernel, arrays.values->surface(), Input(arrays.labels), items);
}

}  // namespace

void addLabelSumKernels(KernelTable& table) { table.specialise<AccumulateLabelSums>(launchChunk); }

}  // namespace vxs::cuda
