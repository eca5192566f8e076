// Optimised CUDA versions of the histogram kernels.

#include "cuda/kernels/block_table.cuh"
#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/sweep.cuh"
#include "volume/compute/kernels/statistics.hpp"

namespace vxs::cuda {
namespace {

using kernels::Count;

/// A block's histogram in shared memory: direct bins for a span of grey levels wide enough for any
/// CT, and a small hash table for the commonest other levels.
struct BlockBins {
  static constexpr int kSpan = 11 * 1024;

  unsigned near[kSpan];
  BlockCounts far;
};

/// A per-block histogram. All threads of the block must construct it and call `finish`.
class BlockHistogram {
 public:
  __device__ BlockHistogram(BlockBins& bins, Count* counts, int middle)
      : bins_(bins), counts_(counts), first_(max(middle - BlockBins::kSpan / 2, 0)) {
    for (int bin = threadInBlock(); bin < BlockBins::kSpan; bin += Sweep::kThreads)
      bins.near[bin] = 0;
    bins.far.clear();
    __syncthreads();
  }

  __device__ void add(int level, unsigned count = 1) const {
    const auto bin = static_cast<unsigned>(level - first_);
    bin < BlockBins::kSpan ? void(atomicAdd(&bins_.near[bin], count))
                           : bins_.far.add(counts_, level, count);
  }

  /// Counts those of the eight voxels in `run` whose bits are set in `seen`.
  __device__ void add(const Run& run, unsigned seen) const {
    unsigned furthest = 0;
#pragma unroll
    for (int i = 0; i < kRun; ++i) furthest = max(furthest, static_cast<unsigned>(run[i] - first_));
    if (furthest < BlockBins::kSpan && seen == kWholeRun) {
#pragma unroll
      for (int i = 0; i < kRun; ++i) atomicAdd(&bins_.near[run[i] - first_], 1);
      return;
    }
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if ((seen >> i & 1U) != 0) add(run[i]);
    }
  }

  __device__ void finish() const {
    __syncthreads();
    for (int bin = threadInBlock(); bin < BlockBins::kSpan; bin += Sweep::kThreads) {
      if (bins_.near[bin] > 0) kernels::atomicFetchAdd(counts_[first_ + bin], bins_.near[bin]);
    }
    bins_.far.flush(counts_);
  }

 private:
  BlockBins& bins_;
  Count* counts_;
  int first_;
};

__global__ void __launch_bounds__(Sweep::kThreads) countLevelsKernel(Sweep sweep, Count* counts) {
  __shared__ BlockBins bins;
  const BlockHistogram histogram(bins, counts, readVoxel(sweep.values, sweep.box.origin));
  // Count uniform stretches, such as background, in a register to save atomic adds.
  Level saved = 0;
  unsigned savedCount = 0;
  sweep([&](Int3 /*at*/, const Run& run, unsigned seen) {
    const unsigned pair = packPair(run[0], run[0]);
    if (run.pairs[0] != pair || run.pairs[1] != pair || run.pairs[2] != pair ||
        run.pairs[3] != pair)
      return histogram.add(run, seen);
    if (run[0] != saved && savedCount > 0) histogram.add(saved, savedCount);
    savedCount = (run[0] == saved ? savedCount : 0) + __popc(seen);
    saved = run[0];
  });
  if (savedCount > 0) histogram.add(saved, savedCount);
  histogram.finish();
}

__global__ void __launch_bounds__(Sweep::kThreads)
    countResidualsKernel(Sweep sweep, Count* counts) {
  __shared__ BlockBins bins;
  const BlockHistogram histogram(bins, counts, 0);
  const SurfaceView& values = sweep.values;
  sweep([&](Int3 at, const Run& own, unsigned seen) {
    const auto beside = [&](Int3 offset) { return clampIndex(at + offset, values.size); };
    const Level left = readVoxel(values, beside({-1, 0, 0}));
    const Level right = readVoxel(values, beside({kRun, 0, 0}));
    const Run across[] = {readRun(values, beside({0, -1, 0})), readRun(values, beside({0, 1, 0})),
                          readRun(values, beside({0, 0, -1})), readRun(values, beside({0, 0, 1}))};
    const Run residuals = makeRun([&](int i) {
      const int neighbours[] = {i > 0 ? own[i - 1] : left,
                                i + 1 < kRun ? own[i + 1] : right,
                                across[0][i],
                                across[1][i],
                                across[2][i],
                                across[3][i]};
      int residual = 0;
      int equal = 0;
#pragma unroll
      for (const int neighbour : neighbours) {
        residual += own[i] - neighbour;
        equal += own[i] == neighbour;
      }
      if (equal == 6) seen &= ~(1U << i);
      return static_cast<Level>(kernels::CountResiduals::binOf(residual, equal));
    });
    histogram.add(residuals, seen);
  });
  histogram.finish();
}

Sweep sweepOf(const Arrays& arrays, LabelFilter within, const Box& words) {
  return {arrays.values->surface(),
          Input(arrays.labels),
          within,
          {words.origin, {arrays.values->size().x, words.size.y, words.size.z}}};
}

void launchChunk(const kernels::CountLevels& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  const Sweep sweep = sweepOf(arrays, kernel.within, items);
  launch("histogram", countLevelsKernel, sweep.shape(), stream, sweep, kernel.counts);
}

void launchChunk(const kernels::CountResiduals& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  const Sweep sweep = sweepOf(arrays, {}, items);
  launch("histogram of noise", countResidualsKernel, sweep.shape(), stream, sweep, kernel.counts);
}

}  // namespace

void addHistogramKernels(KernelTable& table) {
  using namespace kernels;
  table.specialise<CountLevels>(launchChunk);
  table.specialise<CountResiduals>(launchChunk);
}

}  // namespace vxs::cuda
