// Faster forms of the portable kernels that count and sum.

#include <algorithm>

#include "cuda/kernels/by_runs.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/voxel_access.cuh"

namespace vxs::cuda {
namespace {

using kernels::kWordBits;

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
