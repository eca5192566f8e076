// An optimised CUDA version of `CorrelateAxis`, with the same results. Compiled without fused
// multiply-adds, so that it rounds as on the CPU.

#include <array>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/optimised.hpp"
#include "cuda/kernels/taps.cuh"

namespace vxs::cuda {
namespace {

/// The box of voxels that one thread computes: eight along `axis`.
VXS_HOST_DEVICE Int3 shareOfAThread(int axis) { return Int3{1, 1, 1} + alongAxis(axis, kRun - 1); }

/// Threads along x are aligned to 16 bytes, so the first may start this many floats before its row.
constexpr int kMostMisalignment = 3;

template <int Axis, bool Mirrored>
__global__ void correlateKernel(kernels::CorrelateAxis kernel, Box box) {
  const Int3 item = threadItem();
  const Int3 share = shareOfAThread(Axis);
  Int3 at = box.origin + Int3{item.x * share.x, item.y * share.y, item.z * share.z};
  if (Axis == 0) at.x -= misalignmentOf(&kernel.out[at]);
  if (!isBeforeEnd(at, box)) return;
  const std::int64_t stride = linearIndex(alongAxis(Axis, 1), kernel.in.size);
  const int length = kernel.in.size[Axis];
  float* out = &kernel.out[at];
  const auto isOwn = [&](int k) { return at[Axis] + k >= 0 && at[Axis] + k < box.end()[Axis]; };
  Eight old{};
  if (kernel.writes == kernels::CorrelateAxis::Writes::AddedSquare)
    old = Eight::of([&](int k) { return isOwn(k) ? out[k * stride] : 0; });
  const Eight sums = filterLine<Axis == 0>(
      {kernel.weights, kernel.radius}, &kernel.in[at] - at[Axis] * stride, stride, length, at[Axis],
      [&](int index) {
        return Mirrored ? kernels::mirrorIndex(index, length) : clampIndex(index, length);
      });
  const Eight results = Eight::of([&](int k) { return kernel.resultOf(sums.at[k], old.at[k]); });
  const auto& r = results.at;
  if (Axis == 0 && isOwn(0) && isOwn(kRun - 1)) {
    reinterpret_cast<float4*>(out)[0] = {r[0], r[1], r[2], r[3]};
    reinterpret_cast<float4*>(out)[1] = {r[4], r[5], r[6], r[7]};
    return;
  }
#pragma unroll
  for (int k = 0; k < kRun; ++k) {
    if (isOwn(k)) out[k * stride] = r[k];
  }
}

template <bool Mirrored>
auto kernelAlong(int axis) {
  if (axis == 0) return &correlateKernel<0, Mirrored>;
  return axis == 1 ? &correlateKernel<1, Mirrored> : &correlateKernel<2, Mirrored>;
}

}  // namespace

void launchOptimised(const kernels::CorrelateAxis& kernel, const Arrays& /*arrays*/,
                     const Box& items, const Stream& stream) {
  // Block shapes per axis, so that few warps meet a row's end and blocks share few inputs.
  constexpr std::array<Int3, 3> kThreads{{{4, 64, 1}, {32, 8, 1}, {32, 1, 8}}};
  const int shift = kernel.axis == 0 && items.size.x % 4 != 0 ? kMostMisalignment : 0;
  const Int3 threads = covering(items.size + Int3{shift, 0, 0}, shareOfAThread(kernel.axis)).blocks;
  launch("correlation",
         kernel.mirrored ? kernelAlong<true>(kernel.axis) : kernelAlong<false>(kernel.axis),
         covering(threads, kThreads.at(kernel.axis)), stream, kernel, items);
}

}  // namespace vxs::cuda
