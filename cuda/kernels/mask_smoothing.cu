// Gaussian smoothing of a bit-packed mask in one pass. A warp owns a word of a few rows, with a
// lane for each bit, and marches along z. The pass along x is a table lookup of nine bits.

#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/marching.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/masks.hpp"

namespace vxs::cuda {
namespace {

using kernels::SmoothMask;
using kernels::Word;

constexpr int kRadius = SmoothMask::kRadius;
constexpr int kRows = 8;
constexpr int kSlices = 32;
constexpr int kWarps = 4;
constexpr int kPatterns = 2 << 2 * kRadius;

/// The bits of a word with `kRadius` more on each side. Past the row's ends, the edge repeats.
__device__ kernels::Count windowOf(const kernels::MaskView& mask, Int3 word) {
  using kernels::Count;
  const Word* own = &mask.words[word];
  const Word before = word.x > 0 ? own[-1] : 0 - (own[0] & 1U);
  const Count bits = own[0] | (word.x + 1 < mask.words.size.x ? Count{own[1]} << kLanes : 0);
  const int width = min(mask.size.x - word.x * kLanes, kLanes + kRadius);
  const Count beyond = (0 - (bits >> (width - 1) & 1U)) << width;
  return (bits | beyond) << kRadius | before >> (kLanes - kRadius);
}

__global__ void __launch_bounds__(kWarps* kLanes)
    smoothMaskKernel(kernels::MaskView in, kernels::MaskView out, Taps<kRadius> x, Taps<kRadius> y,
                     Taps<kRadius> z, Box words) {
  __shared__ float alongX[kPatterns];
  for (int pattern = threadInBlock(); pattern < kPatterns; pattern += kWarps * kLanes) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i <= 2 * kRadius; ++i) sum += (pattern >> i & 1) != 0 ? 0 : x.at[i];
    alongX[pattern] = sum;
  }
  __syncthreads();
  const int lane = threadIdx.x % kLanes;
  const Int3 item = threadItem();
  const Int3 first = words.origin + Int3{item.x / kLanes, item.y * kRows, item.z * kSlices};
  if (!isBeforeEnd(first, words)) return;
  const auto windowAt = [&](int slice) {
    return windowOf(in,
                    clampIndex({first.x, first.y - kRadius + lane % (kRows + 2 * kRadius), slice},
                               in.words.size));
  };
  RunningSums<kRadius> sums[kRows];
  kernels::Count next = windowAt(first.z - kRadius);
  for (int slice = first.z - kRadius; slice < min(first.z + kSlices, words.end().z) + kRadius;
       ++slice) {
    const kernels::Count window = next;
    next = windowAt(slice + 1);
    float plane[kRows] = {};
#pragma unroll
    for (int row = 0; row < kRows + 2 * kRadius; ++row)
      spread(alongX[(__shfl_sync(~0U, window, row) >> lane) % kPatterns], row - kRadius, y, plane);
    Word own = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Word bits = __ballot_sync(~0U, sums[row].advance(plane[row], z) <= 0.5F);
      own = lane == row ? bits : own;
    }
    if (const Int3 word{first.x, first.y + lane, slice - kRadius};
        lane < kRows && word.z >= first.z && isBeforeEnd(word, words))
      out.write(word, own);
  }
}

void launchChunk(const SmoothMask& kernel, const Arrays& /*arrays*/, const Box& items,
                 const Stream& stream) {
  const auto along = [&](int axis) {
    return Taps<kRadius>::of({kernel.weights.at(axis).begin(), kernel.weights.at(axis).end()});
  };
  const Int3 threads{kLanes * items.size.x, ceilDiv(items.size.y, kRows),
                     ceilDiv(items.size.z, kSlices)};
  launch("smoothing of a mask", smoothMaskKernel, covering(threads, {kWarps * kLanes, 1, 1}),
         stream, kernel.in, kernel.out, along(0), along(1), along(2), items);
}

}  // namespace

void addMaskSmoothingKernels(KernelTable& table) { table.specialise<SmoothMask>(launchChunk); }

}  // namespace vxs::cuda
