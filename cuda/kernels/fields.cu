// Optimised CUDA versions of the kernels that work on float volumes.

#include <array>

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/runs.cuh"
#include "cuda/kernels/taps.cuh"
#include "cuda/kernels/warps.cuh"
#include "volume/compute/kernels/fields.hpp"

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

void launchChunk(const kernels::CorrelateAxis& kernel, const Arrays& /*arrays*/, const Box& items,
                 const Stream& stream) {
  // Each axis has a block shape in which few warps meet a row's end and blocks share few inputs.
  constexpr std::array<Int3, 3> kThreads{{{4, 64, 1}, {32, 8, 1}, {32, 1, 8}}};
  const int shift = kernel.axis == 0 && items.size.x % 4 != 0 ? kMostMisalignment : 0;
  const Int3 threads = covering(items.size + Int3{shift, 0, 0}, shareOfAThread(kernel.axis)).blocks;
  launch("correlation",
         kernel.mirrored ? kernelAlong<true>(kernel.axis) : kernelAlong<false>(kernel.axis),
         covering(threads, kThreads.at(kernel.axis)), stream, kernel, items);
}

/// A warp reads eight voxels per thread, and transposes them so that its float writes coalesce.
__global__ void loadFieldKernel(kernels::LoadField<Level> kernel, SurfaceView values, Box box) {
  constexpr int kRows = kLanes / kRunThreads.x;
  __shared__ Run runs[voxelCount(kRunThreads) / kLanes][kLanes];
  const int lane = threadInBlock() % kLanes;
  Run* own = runs[threadInBlock() / kLanes];
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (isBeforeEnd(at, box)) own[lane] = readRun(values, at);
  __syncwarp();
  const Int3 corner = at - Int3{lane % kRunThreads.x * kRun, lane / kRunThreads.x, 0};
#pragma unroll
  for (int first = 0; first < kLanes * kRun; first += kLanes) {
    constexpr int kWidth = kLanes * kRun / kRows;
    if (const Int3 voxel = corner + Int3{first % kWidth + lane, first / kWidth, 0};
        isBeforeEnd(voxel, box))
      kernel.out[voxel] =
          static_cast<float>(reinterpret_cast<const Level*>(own)[first + lane]) - kernel.base;
  }
}

__global__ void storeFieldKernel(kernels::StoreField<Level> kernel, Input values, SurfaceView out,
                                 Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = values.runAt(at);
  const float* row = &kernel.in[at];
  const int last = out.size.x - 1 - at.x;
  writeRun(out, at, makeRun([&](int i) {
             return kernels::nearestLevel(kernel.formula(row[min(i, last)], levels[i]));
           }),
           box);
}

void launchChunk(const kernels::LoadField<Level>& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("loading of a field", loadFieldKernel, coveringRuns(items), stream, kernel,
         arrays.values->surface(), items);
}

void launchChunk(const kernels::StoreField<Level>& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("rounding", storeFieldKernel, coveringRuns(items), stream, kernel, Input(arrays.values),
         arrays.out->surface(), items);
}

}  // namespace

void addFieldKernels(KernelTable& table) {
  using namespace kernels;
  table.add<ReduceMax>();
  table.add<LoadField<float>, StoreField<float>>();
  table.specialise<LoadField<Level>>(launchChunk);
  table.specialise<StoreField<Level>>(launchChunk);
  table.specialise<CorrelateAxis>(launchChunk);
}

}  // namespace vxs::cuda
