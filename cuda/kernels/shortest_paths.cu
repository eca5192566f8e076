// Optimised relaxations of tiles and of lines, which converge to the same path costs. One thread
// per line waits for memory at every voxel. When too few lines are queued to hide that latency, as
// on a winding path, each line gets a block instead, whose warps relax 31 voxels each with a prefix
// scan.

#include <algorithm>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/path_tiles.hpp"

namespace vxs::cuda {
namespace {

using kernels::Count;
using kernels::RelaxPathCosts;
using kernels::Worklist;

constexpr int kWarps = 4;
constexpr int kFewBundles = 256;
constexpr int kMostWarps = 32;
/// Warps overlap by one voxel: a warp's first lane holds the previous warp's last voxel.
constexpr int kStride = kLanes - 1;

/// A voxel's path cost, as a function of the path cost at the first voxel of its warp.
struct LaneCost {
  __device__ Count after(Count first) const {
    return isOpen ? min(pathCost, first + cost) : pathCost;
  }

  Count pathCost;  ///< The cheapest path that starts within the warp.
  Count cost;
  bool isOpen;
};

/// Computes each lane's `LaneCost` by a warp scan. No path may enter a lane that is `closed`.
__device__ LaneCost laneCostOf(Count pathCost, int level, bool closed, int lane) {
  // `cost` is the path cost from the lane `reach` before this one, or from the first lane.
  Count cost = static_cast<Count>(abs(level - __shfl_up_sync(~0U, level, 1)))
               << kernels::kLabelBits;
  const unsigned closedUpToHere = __ballot_sync(~0U, closed || lane == 0) << (kLanes - 1 - lane);
  const int openLanes = __clz(static_cast<int>(closedUpToHere));
  for (int reach = 1; reach < kLanes; reach *= 2) {
    const Count earlier = __shfl_up_sync(~0U, pathCost, reach);
    if (reach <= openLanes) pathCost = min(pathCost, earlier + cost);
    const Count earlierCost = __shfl_up_sync(~0U, cost, reach);
    if (reach <= lane) cost += earlierCost;
  }
  return {pathCost, cost, openLanes == lane};
}

__device__ void relaxByBlock(const RelaxPathCosts& kernel, Int3 line, std::uint32_t segments,
                             bool backward, const kernels::Volumes& v) {
  __shared__ LaneCost lastLaneCosts[kMostWarps];
  const Worklist& own = kernel.own;
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);
  const int last = own.lines.length() - 1;
  const auto indexAt = [&](int place) { return backward ? last - place : place; };
  const auto segmentAt = [&](int place) { return 1U << (indexAt(place) >> own.segmentShift); };
  bool propagating = false;
  for (int first = 0; first < last; first += blockDim.y * kStride) {
    const int wanted = first + warp * kStride + lane;
    const int place = min(wanted, last);
    if (!__syncthreads_or(propagating || (segments & segmentAt(place)) != 0)) continue;
    const Int3 at = own.lines.voxel(line, indexAt(place));
    const int level = kernel.levelAt(v.values, at);
    const Level label = v.labels[at];
    const Count held = kernels::atomicLoad(kernel.pathCosts[at]);
    const LaneCost candidate =
        laneCostOf(kernels::leaving(held), level, wanted > last || label != 0, lane);
    if (lane == kStride) lastLaneCosts[warp] = candidate;
    __syncthreads();
    Count reaching = kernels::kUnreached;
    for (int earlier = 0; earlier < warp; ++earlier)
      reaching = lastLaneCosts[earlier].after(reaching);
    const Count pathCost = lane > 0 ? candidate.after(reaching) : held;
    const bool improves = pathCost < held && pathCost < kernel.ceiling;
    if (improves) {
      kernels::atomicStore(kernel.pathCosts[at], pathCost);
      kernel.addIfImproving(kernel.second, at, pathCost, level, v);
      kernel.addIfImproving(kernel.third, at, pathCost, level, v);
    } else if (pathCost < held) {
      kernels::atomicSetBits(own.deferred[line], segmentAt(place - 1));
      kernels::atomicFetchMax(*kernel.minDeferredFlipped, ~pathCost);
    }
    propagating = improves && threadInBlock() == threadsInBlock() - 1;
  }
}

__global__ void __launch_bounds__(kMostWarps* kLanes)
    byBlocksKernel(RelaxPathCosts kernel, kernels::Volumes volumes, int firstBundle) {
  const Worklist& own = kernel.own;
  const int number = firstBundle + static_cast<int>(blockIdx.y);
  const Int3 bundle = own.queue[number];
  if (blockIdx.x == 0) own.isQueued[bundle] = 0;
  if (blockIdx.x == 0 && number == 0) *own.queued = 0;
  const Int3 line{bundle.x * Worklist::kBundle + static_cast<int>(blockIdx.x), bundle.y, 0};
  if (line.x >= own.segments.size.x || own.segments[line] == 0) return;
  const std::uint32_t segments = own.segments[line];
  for (const bool backward : {false, true}) relaxByBlock(kernel, line, segments, backward, volumes);
  __syncthreads();
  own.segments[line] = 0;
}

__global__ void byThreadsKernel(RelaxPathCosts kernel, kernels::Volumes volumes, Box items) {
  const int bundle = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  if (bundle < items.size.y)
    kernel({static_cast<int>(threadIdx.x), items.origin.y + bundle, 0}, volumes);
}

void launchChunk(const RelaxPathCosts& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  if (items.size.y <= kFewBundles) {
    const int warps = std::min(
        {ceilDiv(kernel.own.lines.length(), kStride), kFewBundles / items.size.y, kMostWarps});
    launch("path relaxation by blocks", byBlocksKernel,
           {{Worklist::kBundle, items.size.y, 1}, {kLanes, warps, 1}}, stream, kernel,
           arrays.volumes(), items.origin.y);
  } else {
    launch("path relaxation by threads", byThreadsKernel,
           {{ceilDiv(items.size.y, kWarps), 1, 1}, {Worklist::kBundle, kWarps, 1}}, stream, kernel,
           arrays.volumes(), items);
  }
}

/// A block per tile, and a thread per line of it.
__global__ void __launch_bounds__(kernels::PathTile::kLines)
    tilesKernel(kernels::RelaxPathTiles kernel, kernels::Volumes volumes, int firstTile) {
  __shared__ kernels::PathTile tile;
  const int number = firstTile + static_cast<int>(blockIdx.x);
  const int line = threadIdx.x;
  const Int3 corner = kernel.cornerOf(number);
  for (int column = line; column < kernel.kColumns; column += tile.kLines)
    kernel.load(tile, corner, column, volumes);
  __syncthreads();
  int settled = 0;
  while (settled < 3) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (settled < 3) settled = __syncthreads_or(tile.relax(axis, line)) != 0 ? 1 : settled + 1;
    }
  }
  kernel.store(tile, corner, line);
  std::uint32_t own = 0;
#pragma unroll
  for (int face = 0; face < 6; ++face) {
    const std::uint32_t urgency = warpMax(kernel.urgencyAcross(tile, face, line));
    own = line % kLanes == face ? urgency : own;
  }
  kernel.wake(number, line % kLanes, own);
}

void launchChunk(const kernels::RelaxPathTiles& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("path relaxation by tiles", tilesKernel,
         {{items.size.y, 1, 1}, {kernels::PathTile::kLines, 1, 1}}, stream, kernel,
         arrays.volumes(), items.origin.y);
}

}  // namespace

void addShortestPathKernels(KernelTable& table) {
  using namespace kernels;
  table.add<InitPathCosts, QueuePathTiles, QueueImprovingVoxels, RequeueDeferredCosts,
            WriteNearestLabels>();
  table.specialise<RelaxPathTiles>(launchChunk);
  table.specialise<RelaxPathCosts>(launchChunk);
}

}  // namespace vxs::cuda
