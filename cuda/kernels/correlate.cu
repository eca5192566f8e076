// A faster form of the portable correlation, with the same results. Compiled without fused
// multiply-adds, as that is.

#include "cuda/kernels/by_runs.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/taps.cuh"

namespace vxs::cuda {
namespace {

/// A thread has eight voxels along the axis.
VXS_HOST_DEVICE Int3 shareOfAThread(int axis) { return Int3{1, 1, 1} + alongAxis(axis, kRun - 1); }

template <int Axis, bool Mirrored>
__global__ void correlateKernel(kernels::CorrelateAxis kernel, Box box) {
  const Int3 item = threadItem();
  const Int3 share = shareOfAThread(Axis);
  const Int3 at = box.origin + Int3{item.x * share.x, item.y * share.y, item.z * share.z};
  if (!isBeforeEnd(at, box)) return;
  const std::int64_t stride = linearIndex(alongAxis(Axis, 1), kernel.in.size);
  const int length = kernel.in.size[Axis];
  const float* line = &kernel.in[at] - at[Axis] * stride;
  float sums[kRun] = {};
  filterEight(
      {kernel.weights, kernel.radius},
      [&](int i) {
        const int index = at[Axis] + i;
        return __ldg(line + stride * (Mirrored ? kernels::mirrorIndex(index, length)
                                               : clampIndex(index, length)));
      },
      sums);
  float* out = &kernel.out[at];
#pragma unroll
  for (int k = 0; k < kRun; ++k) {
    if (at[Axis] + k < box.end()[Axis]) out[k * stride] = sums[k];
  }
}

template <bool Mirrored>
auto kernelAlong(int axis) {
  if (axis == 0) return &correlateKernel<0, Mirrored>;
  return axis == 1 ? &correlateKernel<1, Mirrored> : &correlateKernel<2, Mirrored>;
}

}  // namespace

void launchByRuns(const kernels::CorrelateAxis& kernel, const Arrays& /*arrays*/, const Box& items,
                  const Stream& stream) {
  const Int3 threads = covering(items.size, shareOfAThread(kernel.axis)).blocks;
  launch("correlation",
         kernel.mirrored ? kernelAlong<true>(kernel.axis) : kernelAlong<false>(kernel.axis),
         covering(threads, kernel.axis == 2 ? Int3{32, 1, 8} : Int3{32, 8, 1}), stream, kernel,
         items);
}

}  // namespace vxs::cuda
