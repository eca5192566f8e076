// A faster form of the portable kernel, which ends at the same bids. A thread that carries a bid
// along a line waits for memory at every voxel. Where too few lines are queued to hide that, as on
// a winding path, each gets a warp, which takes 31 voxels at a time.

#include "cuda/kernels/by_runs.hpp"
#include "cuda/kernels/launch.cuh"

namespace vxs::cuda {
namespace {

using kernels::Backlog;
using kernels::CarryBids;
using kernels::Count;

constexpr int kLanes = 32;
constexpr int kWarps = 4;
constexpr int kFewBundles = 256;

/// The least of a lane's own bid and what those of earlier lanes come to there. No path enters a
/// lane that is `closed`.
__device__ Count leastFromEarlierLanes(Count bid, int level, bool closed, int lane) {
  // From the lane `reach` before this one.
  Count cost = static_cast<Count>(abs(level - __shfl_up_sync(~0U, level, 1)))
               << kernels::kLabelBits;
  const unsigned closedUpToHere = __ballot_sync(~0U, closed || lane == 0) << (kLanes - 1 - lane);
  const int openLanes = __clz(static_cast<int>(closedUpToHere));
  for (int reach = 1; reach < kLanes; reach *= 2) {
    const Count earlier = __shfl_up_sync(~0U, bid, reach);
    if (reach <= openLanes) bid = min(bid, earlier + cost);
    cost += __shfl_up_sync(~0U, cost, reach);
  }
  return bid;
}

__device__ void carryByWarp(const CarryBids& kernel, Int3 line, std::uint32_t stretches,
                            bool backward, const kernels::Volumes& v) {
  const Backlog& own = kernel.own;
  const int lane = static_cast<int>(threadIdx.x);
  const int last = own.lines.length() - 1;
  const auto indexAt = [&](int place) { return backward ? last - place : place; };
  const auto stretchAt = [&](int place) { return 1U << (indexAt(place) >> own.stretchShift); };
  bool carrying = false;
  for (int first = 0; first < last; first += kLanes - 1) {
    const int place = min(first + lane, last);
    if (!__any_sync(~0U, carrying || (stretches & stretchAt(place)) != 0)) continue;
    const Int3 at = own.lines.voxel(line, indexAt(place));
    const int level = v.values[at];
    const Count held = kernels::loadShared(kernel.bids[at]);
    const Count bid =
        leastFromEarlierLanes(held, level, first + lane > last || v.labels[at] != 0, lane);
    const bool wins = bid < held && bid < kernel.ceiling;
    if (wins) {
      kernels::storeShared(kernel.bids[at], bid);
      kernel.addIfWinning(kernel.second, at, bid, level, v);
      kernel.addIfWinning(kernel.third, at, bid, level, v);
    } else if (bid < held) {
      kernels::setShared(own.waiting[line], stretchAt(place - 1));
      kernels::raiseShared(*kernel.leastWaitingFlipped, ~bid);
    }
    carrying = wins && lane == kLanes - 1;
    __syncwarp();
  }
}

__global__ void byWarpsKernel(CarryBids kernel, kernels::Volumes volumes, int firstBundle) {
  const Int3 item = threadItem();
  const Backlog& own = kernel.own;
  const Int3 bundle = own.queue[firstBundle + item.z];
  if (item.y == 0) own.isQueued[bundle] = 0;
  if (item.y == 0 && firstBundle + item.z == 0) *own.queued = 0;
  const Int3 line{bundle.x * Backlog::kBundle + item.y, bundle.y, 0};
  if (line.x >= own.stretches.size.x || own.stretches[line] == 0) return;
  const std::uint32_t stretches = own.stretches[line];
  for (const bool backward : {false, true}) carryByWarp(kernel, line, stretches, backward, volumes);
  __syncwarp();
  own.stretches[line] = 0;
}

__global__ void byThreadsKernel(CarryBids kernel, kernels::Volumes volumes, Box items) {
  const int bundle = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  if (bundle < items.size.y)
    kernel({static_cast<int>(threadIdx.x), items.origin.y + bundle, 0}, volumes);
}

}  // namespace

void launchByRuns(const CarryBids& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  if (items.size.y <= kFewBundles) {
    launch("bids by warps", byWarpsKernel,
           covering({kLanes, Backlog::kBundle, items.size.y}, {kLanes, kWarps, 1}), stream, kernel,
           arrays.volumes(), items.origin.y);
  } else {
    launch("bids by threads", byThreadsKernel,
           {{ceilDiv(items.size.y, kWarps), 1, 1}, {Backlog::kBundle, kWarps, 1}}, stream, kernel,
           arrays.volumes(), items);
  }
}

}  // namespace vxs::cuda
