// Optimised CUDA versions of the connected-component kernels that count, select and prefix-sum.

#include <algorithm>

#include "cuda/kernels/block_table.cuh"
#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/runs.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/connected_components.hpp"

namespace vxs::cuda {
namespace {

using kernels::Count;
using kernels::kWordBits;
using kernels::Node;
using kernels::Word;

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kLanes;
/// The number of elements that a thread loads at a time, so that its reads overlap.
constexpr int kRounds = 4;

/// The consecutive voxel runs that a warp's mask words overlap. Threads take those runs in turn, so
/// their memory accesses coalesce however many runs a word has.
struct RunsOfWarp {
  static constexpr int kMost = kLanes * kWordBits + 1;

  __device__ static RunsOfWarp of(const kernels::RunsView::WordRuns& own) {
    // Include the run before the first word, which may extend into it.
    const Node first = max(__shfl_sync(~0U, own.earlier, 0), 1U) - 1;
    return {first, __shfl_sync(~0U, own.earlier + __popc(own.starts), kLanes - 1) - first};
  }

  Node first;
  Node count;
};

/// The range of mask words that a launch covers. Each thread handles `kRounds` of them.
struct Words {
  Words(const Box& items, Int3 size)
      : first(linearIndex(items.origin, size)), count(static_cast<int>(voxelCount(items.size))) {}

  int blocks() const { return ceilDiv(count, kRounds * kThreads); }

  /// Calls `visit(word, own, runs)` for whole warps. Past the last word, `word` is negative.
  template <typename Visit>
  __device__ void forEach(const kernels::RunsView& runs, const kernels::MaskView& among,
                          const Visit& visit) const {
    const auto numberIn = [](int round) {
      return static_cast<int>(blockIdx.x * kRounds + round) * kThreads + threadInBlock();
    };
    kernels::RunsView::WordRuns own[kRounds];
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      const std::int64_t word = first + min(numberIn(round), count - 1);
      own[round] = runs.ofWord(word, numberIn(round) < count ? among.words.elements[word] : 0);
    }
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      visit(numberIn(round) < count ? first + numberIn(round) : -1, own[round],
            RunsOfWarp::of(own[round]));
      __syncwarp();
    }
  }

  std::int64_t first;
  int count;
};

__global__ void __launch_bounds__(kThreads)
    countComponentVoxelsKernel(kernels::CountComponentVoxels kernel, Words words) {
  __shared__ BlockCounts counts;
  __shared__ unsigned allLengths[kWarps][RunsOfWarp::kMost];
  counts.clear();
  __syncthreads();
  unsigned* lengths = allLengths[threadIdx.y];
  words.forEach(
      kernel.components.runs, kernel.counted, [&](auto /*word*/, auto own, RunsOfWarp runs) {
        if (!__any_sync(~0U, own.bits != 0)) return;
        for (Node i = threadIdx.x; i < runs.count; i += kLanes) lengths[i] = 0;
        __syncwarp();
        own.forEach(
            [&](Node run, Word share) { atomicAdd(&lengths[run - runs.first], __popc(share)); });
        __syncwarp();
        for (Node i = threadIdx.x; i < runs.count; i += kLanes) {
          if (lengths[i] > 0)
            counts.add(kernel.counts, kernel.components.componentOfRun[runs.first + i], lengths[i]);
        }
      });
  __syncthreads();
  counts.flush(kernel.counts);
}

template <typename Test>
__global__ void __launch_bounds__(kThreads)
    chooseRunsKernel(kernels::ChooseRuns<Test> kernel, Words words) {
  __shared__ bool allPassed[kWarps][RunsOfWarp::kMost];
  bool* passed = allPassed[threadIdx.y];
  words.forEach(kernel.runs, kernel.runs.mask, [&](std::int64_t word, auto own, RunsOfWarp runs) {
    for (Node i = threadIdx.x; i < runs.count; i += kLanes) passed[i] = kernel.test(runs.first + i);
    __syncwarp();
    Word bits = 0;
    own.forEach([&](Node run, Word share) { bits |= passed[run - runs.first] ? share : 0; });
    if (word >= 0) kernel.out.words.elements[word] = bits;
  });
}

__global__ void __launch_bounds__(kThreads)
    countSizesKernel(kernels::CountSizes kernel, std::int64_t first, std::int64_t end) {
  constexpr int kBins = kernels::CountSizes::kBins;
  __shared__ unsigned bins[kBins];
  for (int bin = threadInBlock(); bin < kBins; bin += kThreads) bins[bin] = 0;
  __syncthreads();
  for (std::int64_t component = first + blockIdx.x * kRounds * kThreads + threadInBlock();
       component < end; component += gridDim.x * kRounds * kThreads) {
    Count sizes[kRounds];
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      const std::int64_t own = component + round * kThreads;
      sizes[round] = own < end ? kernel.sizes[own] : kernel.end;
    }
#pragma unroll
    for (const Count size : sizes) {
      if (kernel.holds(size)) atomicAdd(&bins[kernel.binOf(size)], 1);
    }
  }
  __syncthreads();
  for (int bin = threadInBlock(); bin < kBins; bin += kThreads) {
    if (bins[bin] > 0) kernels::atomicFetchAdd(kernel.bins[bin], bins[bin]);
  }
}

struct SumsOfWarps {
  Node earlier = 0;
  Node all = 0;
};

/// Sums one number per warp, over the earlier warps and over all. The whole block must call it.
__device__ SumsOfWarps sumWarps(Node own) {
  __shared__ Node numbers[kWarps];
  __syncthreads();
  if (threadIdx.x == 0) numbers[threadIdx.y] = own;
  __syncthreads();
  SumsOfWarps sums;
#pragma unroll
  for (unsigned warp = 0; warp < kWarps; ++warp) {
    sums.earlier += warp < threadIdx.y ? numbers[warp] : 0;
    sums.all += numbers[warp];
  }
  return sums;
}

/// Runs one pass of the prefix sum, with one block per chunk.
template <typename Terms>
__global__ void __launch_bounds__(kThreads)
    prefixSumChunksKernel(kernels::PrefixSumChunks<Terms> kernel, int firstChunk) {
  const int chunk = firstChunk + static_cast<int>(blockIdx.x);
  const int lane = static_cast<int>(threadIdx.x);
  const std::int64_t end = std::min(kernel.length, (chunk + 1) * kernel.chunkLength);
  const std::int64_t ownStart = threadIdx.y * kRounds * kLanes + lane;
  Node sum = 0;
  if (kernel.second) {
    for (int earlier = threadInBlock(); earlier < chunk; earlier += kThreads)
      sum += kernel.totals[earlier];
    sum = sumWarps(warpSum(sum)).all;
  }
  for (std::int64_t tile = chunk * kernel.chunkLength; tile < end; tile += kRounds * kThreads) {
    Node terms[kRounds];
    Node all = 0;
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      terms[round] = kernel.terms[std::min(tile + ownStart + round * kLanes, end - 1)];
      if (tile + ownStart + round * kLanes >= end) terms[round] = 0;
      all += terms[round];
    }
    if (!kernel.second) {
      sum += all;
      continue;
    }
    const SumsOfWarps warps = sumWarps(warpSum(all));
    Node before = sum + warps.earlier;
    // The whole block initialises the union-find nodes, so that the writes coalesce.
    constexpr bool kInitsUnionFind = std::is_same_v<Terms, kernels::RunStartTerms>;
    if constexpr (kInitsUnionFind) {
      for (Node i = threadInBlock(); i < warps.all; i += kThreads)
        kernel.terms.forest.parents[sum + i] = sum + i;
    }
    sum += warps.all;
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      const Node upToOwn = before + warpInclusiveScan(terms[round], lane);
      if (const std::int64_t index = tile + ownStart + round * kLanes; index < end)
        kernel.terms.take(index, kInitsUnionFind ? 0 : terms[round], upToOwn - terms[round]);
      before = __shfl_sync(~0U, upToOwn, kLanes - 1);
    }
  }
  if (kernel.second) return;
  sum = sumWarps(warpSum(sum)).all;
  if (threadInBlock() == 0) kernel.totals[chunk] = sum;
}

LaunchShape inBlocks(std::int64_t blocks) {
  return {{static_cast<int>(blocks), 1, 1}, {kLanes, kWarps, 1}};
}

void launchChunk(const kernels::CountComponentVoxels& kernel, const Arrays& /*arrays*/,
                 const Box& items, const Stream& stream) {
  const Words words(items, kernel.counted.words.size);
  launch("component voxel count", countComponentVoxelsKernel, inBlocks(words.blocks()), stream,
         kernel, words);
}

template <typename Test>
void launchChunk(const kernels::ChooseRuns<Test>& kernel, const Arrays& /*arrays*/,
                 const Box& items, const Stream& stream) {
  const Words words(items, kernel.out.words.size);
  launch("choice of runs", chooseRunsKernel<Test>, inBlocks(words.blocks()), stream, kernel, words);
}

void launchChunk(const kernels::CountSizes& kernel, const Arrays& /*arrays*/, const Box& items,
                 const Stream& stream) {
  const std::int64_t first = kernels::List::indexOf(items.origin);
  const std::int64_t end = std::min(first + voxelCount(items.size), kernel.components.length);
  const int blocks = std::min(ceilDiv(static_cast<int>(end - first), kRounds * kThreads),
                              2048 / kThreads * multiprocessorCount());
  launch("histogram of sizes", countSizesKernel, inBlocks(blocks), stream, kernel, first, end);
}

template <typename Terms>
void launchChunk(const kernels::PrefixSumChunks<Terms>& kernel, const Arrays& /*arrays*/,
                 const Box& items, const Stream& stream) {
  launch("prefix sum", prefixSumChunksKernel<Terms>, inBlocks(items.size.y), stream, kernel,
         items.origin.y);
}

__global__ void labelComponentsKernel(kernels::LabelComponents kernel, Input labels,
                                      SurfaceView out, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.components.runs.mask, at);
  // Look up a label only where a run of mask voxels starts, or continues from the left.
  const unsigned starts =
      bits != 0 ? (bitsOfRun(kernel.components.runs.starts, at) | 1U) & bits : 0;
  Level found[kRun];
  Level label = 0;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    if ((starts >> i & 1U) != 0)
      label = kernel.labels[kernel.components.componentAt(at + Int3{i, 0, 0})];
    found[i] = (bits >> i & 1U) != 0 ? label : old[i];
  }
  writeRun(out, at, makeRun([&](int i) { return found[i]; }), box);
}

void launchChunk(const kernels::LabelComponents& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("component labelling", labelComponentsKernel, coveringRuns(items), stream, kernel,
         Input(arrays.labels), arrays.out->surface(), items);
}

}  // namespace

void addComponentKernels(KernelTable& table) {
  using namespace kernels;
  table.add<InitUnionFind, FindRuns, JoinRuns, NumberRuns, MarkRoots, SelectBorder>();
  table.specialise<CountComponentVoxels>(launchChunk);
  table.specialise<CountSizes>(launchChunk);
  table.specialise<LabelComponents>(launchChunk);
  table.specialise<ChooseRuns<HasMarkedRoot>>(launchChunk);
  table.specialise<ChooseRuns<CountsAtLeast>>(launchChunk);
  table.specialise<PrefixSumChunks<RunStartTerms>>(launchChunk);
  table.specialise<PrefixSumChunks<CountTerms>>(launchChunk);
  table.specialise<PrefixSumChunks<RootTerms>>(launchChunk);
  table.specialise<PrefixSumChunks<TieBreakTerms>>(launchChunk);
}

}  // namespace vxs::cuda
