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

void launchChunk(const kernels::ResampleLinear& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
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
