// Compiled without fused multiply-adds, as the portable kernels are.

#include <algorithm>

#include "cuda/kernels/by_runs.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

using kernels::kWordBits;

constexpr Int3 kThreads{8, 8, 4};
constexpr int kRunsInAWord = kWordBits / kRun;

/// A volume that may be absent, and then reads as 0.
struct Input {
  explicit Input(const Array* array)
      : surface(array != nullptr ? array->surface() : SurfaceView{}) {}

  __device__ Run runAt(Int3 at) const {
    return at.x < surface.size.x ? readRun(surface, at) : Run{};
  }

  SurfaceView surface;
};

/// The voxels of a box of words, with the padding of the last word in each row.
Box voxelsOf(const Box& words) {
  return {words.origin, {words.size.x * kWordBits, words.size.y, words.size.z}};
}

/// A mask has a byte for each run.
__device__ std::uint8_t& bitsOfRun(const kernels::MaskView& mask, Int3 at) {
  return reinterpret_cast<std::uint8_t*>(
      &mask.words[kernels::wordOf(at)])[at.x / kRun % kRunsInAWord];
}

/// A bit for each label of the run that passes. The few first labels need no lookup each.
__device__ unsigned passing(const Run& owners, LabelFilter filter) {
  if (filter.bits == nullptr) return 0xFF;
  constexpr unsigned kPastTheFirstWord = 0xFFE0FFE0;
  const auto& pairs = owners.pairs;
  unsigned bits = 0;
  if (((pairs[0] | pairs[1] | pairs[2] | pairs[3]) & kPastTheFirstWord) == 0) {
    const unsigned first = __ldg(filter.bits);
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits |= (first >> owners[i] & 1U) << i;
  } else {
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits |= (filter.passes(owners[i]) ? 1U : 0U) << i;
  }
  return bits;
}

__global__ void selectKernel(kernels::MaskView out, kernels::HasLevel test, Input values,
                             Input labels, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = values.runAt(at);
  unsigned bits = passing(labels.runAt(at), test.within);
  if (values.surface.size.x > 0) {
#pragma unroll
    for (int i = 0; i < kRun; ++i) bits &= ~((inRange(levels[i], test.range) ? 0U : 1U) << i);
  } else if (!inRange(0, test.range)) {
    bits = 0;
  }
  const int inside = min(max(out.size.x - at.x, 0), kRun);
  bitsOfRun(out, at) = static_cast<std::uint8_t>(bits & ((1U << inside) - 1));
}

__global__ void claimKernel(kernels::ClaimMask kernel, Input labels, SurfaceView out, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.mask, at);
  writeRun(out, at,
           makeRun([&](int i) { return kernel.claim.apply(old[i], (bits >> i & 1U) != 0); }), box);
}

__global__ void labelPiecesKernel(kernels::LabelPieces kernel, Input labels, SurfaceView out,
                                  Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run old = labels.runAt(at);
  const unsigned bits = bitsOfRun(kernel.pieces.runs.mask, at);
  // A label is looked up only where a run of the mask starts, or reaches in from the left.
  const unsigned starts = bits != 0 ? (bitsOfRun(kernel.pieces.runs.starts, at) | 1U) & bits : 0;
  Level found[kRun];
  Level label = 0;
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    if ((starts >> i & 1U) != 0) label = kernel.labels[kernel.pieces.pieceAt(at + Int3{i, 0, 0})];
    found[i] = (bits >> i & 1U) != 0 ? label : old[i];
  }
  writeRun(out, at, makeRun([&](int i) { return found[i]; }), box);
}

__global__ void storeFieldKernel(kernels::StoreField kernel, Input values, SurfaceView out,
                                 Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = values.runAt(at);
  const float* row = &kernel.in[at];
  const int last = out.size.x - 1 - at.x;
  writeRun(out, at, makeRun([&](int i) { return kernel.levelOf(row[min(i, last)], levels[i]); }),
           box);
}

/// Additions to one address take turns, and most voxels are often of one piece. So each thread
/// saves up for as long as it meets the same piece, and a warp then adds equal pieces together.
constexpr int kWordsForAThread = 8;

__global__ void countInPiecesKernel(kernels::CountInPieces kernel, Box words) {
  kernels::Node saved = 0;
  int count = 0;
  for (int round = 0; round < kWordsForAThread; ++round) {
    const int number = (blockIdx.x * kWordsForAThread + round) * blockDim.x + threadIdx.x;
    const int row = number / words.size.x;
    const Int3 at =
        words.origin + Int3{number % words.size.x, row % words.size.y, row / words.size.y};
    if (at.z >= words.end().z) break;
    kernel.pieces.forEachRun(at, kernel.counted.words[at],
                             [&](kernels::Node piece, kernels::Word run) {
                               if (piece != saved && count > 0)
                                 kernels::tallyShared(kernel.counts[saved], count);
                               count = (piece == saved ? count : 0) + kernels::countBits(run);
                               saved = piece;
                             });
  }
  __syncwarp();
  if (count > 0) kernels::tallyShared(kernel.counts[saved], count);
}

/// A warp for each chunk.
__global__ void sumChunksKernel(kernels::SumChunks kernel, std::int64_t firstChunk,
                                std::int64_t endChunk) {
  constexpr int kRounds = kernels::SumChunks::kChunk / kWordBits;
  const std::int64_t chunk = firstChunk + std::int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (chunk >= endChunk) return;
  const int lane = static_cast<int>(threadIdx.x);
  const std::int64_t first = chunk * kernels::SumChunks::kChunk + lane;
  kernels::Node numbers[kRounds];
#pragma unroll
  for (int round = 0; round < kRounds; ++round) {
    const std::int64_t index = first + round * kWordBits;
    numbers[round] = index < kernel.length ? kernel.numbers[index] : 0;
  }
  kernels::Node sum = kernel.second ? kernel.totals[chunk] : 0;
#pragma unroll
  for (int round = 0; round < kRounds; ++round) {
    kernels::Node upToOwn = numbers[round];
#pragma unroll
    for (int reach = 1; reach < kWordBits; reach *= 2) {
      const kernels::Node earlier = __shfl_up_sync(~0U, upToOwn, reach);
      upToOwn += lane >= reach ? earlier : 0;
    }
    if (const std::int64_t index = first + round * kWordBits;
        kernel.second && index < kernel.length)
      kernel.numbers[index] = sum + upToOwn - numbers[round];
    sum += __shfl_sync(~0U, upToOwn, kWordBits - 1);
  }
  __syncwarp();
  if (lane == 0) kernel.totals[chunk] = sum;
}

/// A block counts the levels near its first one in shared memory, which spans any CT. Others go
/// straight to the result, and are then too scattered to collide much.
constexpr int kSharedBins = 11 * 1024;
constexpr Int3 kCountingThreads{8, 32, 2};
constexpr int kCountingDepth = 64;

__global__ void __launch_bounds__(voxelCount(kCountingThreads))
    countLevelsKernel(kernels::CountLevels kernel, SurfaceView values, Input labels, Box box) {
  __shared__ unsigned bins[kSharedBins];
  constexpr int kBlock = voxelCount(kCountingThreads);
  const int thread =
      (threadIdx.z * kCountingThreads.y + threadIdx.y) * kCountingThreads.x + threadIdx.x;
  for (int bin = thread; bin < kSharedBins; bin += kBlock) bins[bin] = 0;
  const Int3 corner = firstVoxelOf({static_cast<int>(blockIdx.x) * kCountingThreads.x,
                                    static_cast<int>(blockIdx.y) * kCountingThreads.y,
                                    static_cast<int>(blockIdx.z) * kCountingDepth},
                                   box);
  const int base = max(readVoxel(values, corner) - kSharedBins / 2, 0);
  __syncthreads();

  const auto add = [&](Level level, unsigned count) {
    const auto bin = static_cast<unsigned>(level - base);
    bin < kSharedBins ? void(atomicAdd(&bins[bin], count))
                      : void(kernels::addShared(kernel.counts[level], count));
  };
  Int3 at = corner + Int3{static_cast<int>(threadIdx.x) * kRun, static_cast<int>(threadIdx.y),
                          static_cast<int>(threadIdx.z)};
  const int endZ =
      at.x < values.size.x && at.y < box.end().y ? min(corner.z + kCountingDepth, box.end().z) : 0;
  // Runs of one level, as in a background, are saved up.
  Level saved = 0;
  unsigned savedCount = 0;
  for (; at.z < endZ; at.z += kCountingThreads.z) {
    const Run run = readRun(values, at);
    if (kernel.within.bits != nullptr || at.x + kRun > values.size.x) {
      const Run owners = labels.runAt(at);
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        if (at.x + i < values.size.x && kernel.within.passes(owners[i])) add(run[i], 1);
      }
    } else if (const unsigned pair = packPair(run[0], run[0]);
               run.pairs[0] == pair && run.pairs[1] == pair && run.pairs[2] == pair &&
               run.pairs[3] == pair) {
      if (run[0] != saved && savedCount > 0) add(saved, savedCount);
      savedCount = (run[0] == saved ? savedCount : 0) + kRun;
      saved = run[0];
    } else {
#pragma unroll
      for (int i = 0; i < kRun; ++i) add(run[i], 1);
    }
  }
  if (savedCount > 0) add(saved, savedCount);
  __syncthreads();
  for (int bin = thread; bin < kSharedBins; bin += kBlock) {
    if (bins[bin] > 0) kernels::addShared(kernel.counts[base + bin], bins[bin]);
  }
}

}  // namespace

void launchByRuns(const kernels::Select<kernels::HasLevel>& kernel, const Arrays& arrays,
                  const Box& items, const Stream& stream) {
  const Box box = voxelsOf(items);
  launch("selection", selectKernel, covering(runsOf(box), kThreads), stream, kernel.out,
         kernel.test, Input(arrays.values), Input(arrays.labels), box);
}

void launchByRuns(const kernels::Select<kernels::HasLabel>& kernel, const Arrays& arrays,
                  const Box& items, const Stream& stream) {
  launchByRuns(kernels::Select<kernels::HasLevel>{kernel.out, {{0, kMaxLevel}, kernel.test.labels}},
               {nullptr, arrays.labels}, items, stream);
}

void launchByRuns(const kernels::ClaimMask& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  launch("claim", claimKernel, covering(runsOf(items), kThreads), stream, kernel,
         Input(arrays.labels), arrays.out->surface(), items);
}

void launchByRuns(const kernels::LabelPieces& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  launch("labelling of pieces", labelPiecesKernel, covering(runsOf(items), kThreads), stream,
         kernel, Input(arrays.labels), arrays.out->surface(), items);
}

void launchByRuns(const kernels::StoreField& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  launch("rounding", storeFieldKernel, covering(runsOf(items), kThreads), stream, kernel,
         Input(arrays.values), arrays.out->surface(), items);
}

void launchByRuns(const kernels::CountInPieces& kernel, const Arrays& /*arrays*/, const Box& items,
                  const Stream& stream) {
  const int threads = ceilDiv(static_cast<int>(voxelCount(items.size)), kWordsForAThread);
  launch("count of pieces' voxels", countInPiecesKernel, covering({threads, 1, 1}, {128, 1, 1}),
         stream, kernel, items);
}

void launchByRuns(const kernels::SumChunks& kernel, const Arrays& /*arrays*/, const Box& items,
                  const Stream& stream) {
  constexpr int kWarps = 4;
  const std::int64_t first = kernels::List::indexOf(items.origin);
  const std::int64_t end = std::min(first + voxelCount(items.size), kernel.chunks.length);
  launch("running sums", sumChunksKernel,
         {{ceilDiv(static_cast<int>(end - first), kWarps), 1, 1}, {kWordBits, kWarps, 1}}, stream,
         kernel, first, end);
}

void launchByRuns(const kernels::CountLevels& kernel, const Arrays& arrays, const Box& items,
                  const Stream& stream) {
  const Box box{items.origin, {arrays.values->size().x, items.size.y, items.size.z}};
  const Int3 blocks =
      covering(runsOf(box), {kCountingThreads.x, kCountingThreads.y, kCountingDepth}).blocks;
  launch("histogram", countLevelsKernel, {blocks, kCountingThreads}, stream, kernel,
         arrays.values->surface(), Input(arrays.labels), box);
}

}  // namespace vxs::cuda
