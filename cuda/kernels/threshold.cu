#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/sweep.cuh"
#include "volume/compute/kernels/threshold.hpp"

namespace vxs::cuda {
namespace {

/// Arrays are tiled, so a warp should cover a compact patch and not one long row.
constexpr Int3 kThreads{4, 16, 4};

struct MaskedImageView {
  SurfaceView intensities;
  SurfaceView labels;
  bool hasLabels = false;
  LabelFilter within;

  __device__ Run labelsAt(Int3 at) const { return hasLabels ? readRun(labels, at) : Run{}; }
};

/// With `Plain`, the threshold has no input labels and no label filter, and their code is left out.
template <bool Plain>
__global__ void thresholdKernel(MaskedImageView in, SurfaceView out, LevelRange range,
                                LabelAssignment assignment, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run intensities = readRun(in.intensities, at);
  const Run labels = Plain ? Run{} : in.labelsAt(at);
  const unsigned seen = Plain ? kWholeRun : passing(labels, in.within);
  const Run result = makeRun([&](int i) {
    return assignment.apply(labels[i], inRange(intensities[i], range) && (seen >> i & 1U) != 0);
  });
  writeRun(out, at, result, box);
}

__global__ void __launch_bounds__(Sweep::kThreads) rangeKernel(Sweep sweep, LevelRange* range) {
  __shared__ int low;
  __shared__ int high;
  LevelRange own{kMaxLevel, -1};
  low = own.low;
  high = own.high;
  __syncthreads();
  sweep([&](Int3 /*at*/, const Run& run, unsigned seen) {
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if ((seen >> i & 1U) != 0) own = {min(own.low, run[i]), max(own.high, run[i])};
    }
  });
  atomicMin(&low, own.low);
  atomicMax(&high, own.high);
  __syncthreads();
  if (threadInBlock() != 0) return;
  atomicMin(&range->low, low);
  atomicMax(&range->high, high);
}

void launchChunk(const kernels::Threshold& kernel, const Arrays& arrays, const Box& box,
                 const Stream& stream) {
  const bool hasLabels = arrays.labels != nullptr;
  const MaskedImageView in{arrays.values->surface(),
                           hasLabels ? arrays.labels->surface() : SurfaceView{}, hasLabels,
                           kernel.within};
  const bool plain = !hasLabels && kernel.within.bits == nullptr;
  launch("threshold", plain ? thresholdKernel<true> : thresholdKernel<false>,
         covering(runsOf(box), kThreads), stream, in, arrays.out->surface(), kernel.range,
         kernel.assignment, box);
}

void launchChunk(const kernels::WidenLevelRange& kernel, const Arrays& arrays, const Box& box,
                 const Stream& stream) {
  const Sweep sweep{arrays.values->surface(), Input(arrays.labels), kernel.within, box};
  launch("range", rangeKernel, sweep.shape(), stream, sweep, kernel.range);
}

}  // namespace

void checkKernelsLoad() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, rangeKernel), "load this program's kernels");
}

void addThresholdKernels(KernelTable& table) {
  table.specialise<kernels::Threshold>(launchChunk);
  table.specialise<kernels::WidenLevelRange>(launchChunk);
}

}  // namespace vxs::cuda
