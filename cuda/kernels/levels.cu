#include "cuda/kernels/reference.cuh"
#include "cuda/kernels/runs.cuh"
#include "volume/compute/kernels/levels.hpp"

namespace vxs::cuda {

namespace {

__global__ void mapLevelsKernel(kernels::MapLevels kernel, SurfaceView values, Input labels,
                                SurfaceView out, Box box) {
  const Int3 at = firstVoxelOf(threadItem(), box);
  if (!isBeforeEnd(at, box)) return;
  const Run levels = readRun(values, at);
  const unsigned kept = passing(labels.runAt(at), kernel.kept);
  writeRun(out, at, makeRun([&](int i) {
             return (kept >> i & 1U) != 0 ? __ldg(kernel.table + levels[i]) : kernel.outside;
           }),
           box);
}

void launchChunk(const kernels::MapLevels& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  launch("lookup table", mapLevelsKernel, coveringRuns(items), stream, kernel,
         arrays.values->surface(), Input(arrays.labels), arrays.out->surface(), items);
}

constexpr int kLaplacianSlices = 4;

/// A thread owns four voxels along x in each of a few slices, which share their reads.
template <bool IsFloat>
__global__ void laplacianKernel(kernels::Laplacian kernel, SurfaceView in, NumberTexture single,
                                SurfaceView out, Box box) {
  const Int3 item = threadItem();
  const Int3 first = box.origin + Int3{4 * item.x, item.y, kLaplacianSlices * item.z};
  if (!isBeforeEnd(first, box)) return;
  float4 column[kLaplacianSlices + 2];
#pragma unroll
  for (int k = 0; k < kLaplacianSlices + 2; ++k)
    column[k] = readFour<IsFloat>(in, first + Int3{0, 0, k - 1});
#pragma unroll
  for (int k = 0; k < kLaplacianSlices; ++k) {
    const Int3 at = first + Int3{0, 0, k};
    const float4 above = readFour<IsFloat>(in, at - Int3{0, 1, 0});
    const float4 below = readFour<IsFloat>(in, at + Int3{0, 1, 0});
    const float4 own = column[k + 1];
    const auto sum = [&](float float4::*voxel, float left, float right) {
      return kernel.of(own.*voxel, {left, above.*voxel, column[k].*voxel},
                       {right, below.*voxel, column[k + 2].*voxel});
    };
    const float4 sums{sum(&float4::x, single(at - Int3{1, 0, 0}), own.y),
                      sum(&float4::y, own.x, own.z), sum(&float4::z, own.y, own.w),
                      sum(&float4::w, own.z, single(at + Int3{4, 0, 0}))};
    if (at.z < box.end().z) writeFloats(out, at, sums, box);
  }
}

void launchChunk(const kernels::Laplacian& kernel, const Arrays& arrays, const Box& items,
                 const Stream& stream) {
  const NumberTexture single(*arrays.values);
  launch("Laplacian", single.isFloat ? laplacianKernel<true> : laplacianKernel<false>,
         covering(covering(items.size, {4, 1, kLaplacianSlices}).blocks, {8, 16, 2}), stream,
         kernel, arrays.values->surface(), single, arrays.out->surface(), items);
}

}  // namespace

void addLevelKernels(KernelTable& table) {
  using namespace kernels;
  table.add<BuildLookupTable, ChangeValues, RescaleSlices>();
  table.add<MinMaxOfThree<Level>, MinMaxOfThree<float>, Subtract<Level>, Subtract<float>>();
  table.specialise<Laplacian>(launchChunk);
  table.specialise<MapLevels>(launchChunk);
}

}  // namespace vxs::cuda
