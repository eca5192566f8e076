#include "cuda/kernels/filters.hpp"
#include "cuda/kernels/kernel_table.hpp"

namespace vxs::cuda {

namespace {

double tapsOf(const SeparableKernel& kernel) {
  const Int3 taps = windowSize(kernel.radius());
  return taps.x + taps.y + taps.z;
}

void convolve(const kernels::Convolve& filter, const Launch& launch) {
  Resources& gpu = launch.gpu;
  const SeparableKernel& weights = filter.weights;
  const double voxels = gpu.itemsPerChunk(3 * tapsOf(weights));
  if (fitsOnePass(weights)) {
    return launch.inChunks(voxels, [&](const Arrays& arrays, const Box& chunk) {
      convolveInOnePass(*arrays.values, *arrays.out, weights, chunk, gpu.multiprocessors,
                        gpu.stream);
    });
  }
  // Chunks are whole slices, as fewer rows would repeat the halo's work. Chunks are also kept
  // small, to bound the scratch memory.
  constexpr double kMaxVoxels = 1 << 24;
  const auto slice = static_cast<double>(voxelCount({launch.items.size.x, launch.items.size.y, 1}));
  launch.inChunks(std::max(std::min(voxels, kMaxVoxels), slice),
                  [&](const Arrays& arrays, const Box& chunk) {
                    if (fitsUnrolledPasses(weights, chunk, arrays.values->size()))
                      return convolveInUnrolledPasses(*arrays.values, *arrays.out, weights, chunk,
                                                      gpu.floats, gpu.stream);
                    convolveInThreePasses(*arrays.values, *arrays.out, weights, chunk, gpu.weights,
                                          gpu.floats, gpu.stream);
                  });
}

template <typename Voxel>
void median(const kernels::Median<Voxel>& filter, const Launch& launch) {
  Resources& gpu = launch.gpu;
  if (const bool isNarrow = filter.radius == Int3{1, 1, 1};
      isNarrow || filter.radius == Int3{2, 2, 2}) {
    return launch.inChunks(gpu.itemsPerChunk((isNarrow ? 30 : 200) * sizeof(Voxel)),
                           [&](const Arrays& arrays, const Box& chunk) {
                             (isNarrow ? medianByNetwork : medianByWideNetwork)(
                                 *arrays.values, *arrays.out, chunk, gpu.stream);
                           });
  }
  if (std::is_floating_point_v<Voxel>) return kernelTable().references.run(filter, launch);
  const RadixSelectMedian select(filter.radius, gpu.pool, gpu.stream);
  launch.inChunks(gpu.itemsPerChunk(select.cost()), [&](const Arrays& arrays, const Box& chunk) {
    select(*arrays.values, *arrays.out, chunk);
  });
}

void smallMinMax(const kernels::SmallMinMax& filter, const Launch& launch) {
  const Resources& gpu = launch.gpu;
  launch.inChunks(gpu.itemsPerChunk(launch.cost), [&](const Arrays& arrays, const Box& chunk) {
    smallMinMaxFilter(*arrays.values, *arrays.out, filter.radius, filter.isMax, chunk,
                      gpu.multiprocessors, gpu.stream);
  });
}

void sharpen(const kernels::Sharpen& filter, const Launch& launch) {
  const Resources& gpu = launch.gpu;
  launch.inChunks(gpu.itemsPerChunk(3 * tapsOf(filter.weights)), [&](const Arrays& arrays,
                                                                     const Box& chunk) {
    sharpenInOnePass(*arrays.values, *arrays.out, filter, chunk, gpu.multiprocessors, gpu.stream);
  });
}

void gradient(const kernels::GradientMagnitude& filter, const Launch& launch) {
  const Resources& gpu = launch.gpu;
  launch.inChunks(gpu.itemsPerChunk(5 * tapsOf(filter.parts[0])), [&](const Arrays& arrays,
                                                                      const Box& chunk) {
    gradientMagnitude(*arrays.values, *arrays.out, filter, chunk, gpu.multiprocessors, gpu.stream);
  });
}

}  // namespace

void addFilterKernels(KernelTable& table) {
  table.specialise<kernels::Convolve>(convolve);
  table.specialise<kernels::Sharpen>(sharpen);
  table.specialise<kernels::Median<Level>>(median<Level>);
  table.specialise<kernels::Median<float>>(median<float>);
  table.specialise<kernels::SmallMinMax>(smallMinMax);
  table.specialise<kernels::GradientMagnitude>(gradient);
}

}  // namespace vxs::cuda
