#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/runs.cuh"
#include "cuda/kernels/taps.cuh"
#include "volume/compute/kernels/resampling.hpp"

namespace vxs::cuda {
namespace {

__global__ void linearKernel(kernels::ResampleLinear kernel, NumberTexture in, SurfaceView out,
                             Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Eight values = Eight::of([&](int i) {
    return kernel.valueAt({min(at.x + i, out.size.x - 1), at.y, at.z}, in);
  });
  const float* v = values.at;
  if (!in.isFloat)
    return writeRun(out, at, makeRun([&](int i) { return kernels::nearestLevel(v[i]); }), box);
  writeFloats(out, at, {v[0], v[1], v[2], v[3]}, box);
  writeFloats(out, at + Int3{4, 0, 0}, {v[4], v[5], v[6], v[7]}, box);
}

/// Interpolates between whole runs of grey levels, for a kernel that `keepsX`.
__global__ void linearRunsKernel(kernels::ResampleLinear kernel, SurfaceView in, SurfaceView out,
                                 Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const auto between = [](kernels::ResampleLinear::Position position, const auto& read) {
    const Eight first = read(position.index);
    if (position.fraction == 0) return first;
    const Eight second = read(position.index + 1);
    return Eight::of([&](int i) {
      return (1 - position.fraction) * first.at[i] + position.fraction * second.at[i];
    });
  };
  const Eight values = between(kernel.positions.z[at.z], [&](int z) {
    return between(kernel.positions.y[at.y], [&](int y) {
      const Run run = readRun(in, clampIndex({at.x, y, z}, in.size));
      return Eight::of([&](int i) { return static_cast<float>(run[i]); });
    });
  });
  writeRun(out, at, makeRun([&](int i) { return kernels::nearestLevel(values.at[i]); }), box);
}

void launchChunk(const kernels::ResampleLinear& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  if (const NumberTexture in(*arrays.values); kernel.keepsX && !in.isFloat) {
    return launch("linear resampling", linearRunsKernel, coveringRuns(items), stream, kernel,
                  arrays.values->surface(), arrays.out->surface(), items);
  }
  launch("linear resampling", linearKernel, coveringRuns(items), stream, kernel,
         NumberTexture(*arrays.values), arrays.out->surface(), items);
}

}  // namespace

void addResamplingKernels(KernelTable& table) {
  using namespace kernels;
  table.add<ResampleNearest, ResampleSpline<2>, ResampleSpline<4>>();
  table.specialise<ResampleLinear>(launchChunk);
}

}  // namespace vxs::cuda
