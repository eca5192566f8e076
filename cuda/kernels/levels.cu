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

}  // namespace

void addLevelKernels(KernelTable& table) {
  using namespace kernels;
  table.add<BuildLookupTable, ChangeValues, RescaleSlices>();
  table.add<MinMaxOfThree<Level>, MinMaxOfThree<float>, Subtract<Level>, Subtract<float>>();
  table.add<Bilateral<Level>, Bilateral<float>, Laplacian>();
  table.specialise<MapLevels>(launchChunk);
}

}  // namespace vxs::cuda
