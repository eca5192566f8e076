// The bilateral filter on a tile in shared memory. A thread owns a column along z, whose voxels
// share their reads. One exponential gives both weights, and the rate of those limits the speed.

#include <array>
#include "cuda/kernels/denoisers.cuh"

namespace vxs::cuda {
namespace {

constexpr Int3 kTile{32, 8, 8};
constexpr std::size_t kMaxSharedBytes = 48 << 10;

template <int RadiusZ>
__global__ void __launch_bounds__(kTile.x* kTile.y)
    bilateralKernel(kernels::Bilateral kernel, NumberTexture in, kernels::VoxelView out, Box box) {
  extern __shared__ float tile[];
  constexpr int kOwn = kTile.z;
  const Int3 radius = kernel.radius;
  const Int3 own{kTile.x, kTile.y, kOwn};
  const Int3 corner = cornerOfBlock(box, own);
  const Int3 size = own + radius + radius;
  loadTile(tile, size.x, in, {corner - radius, size});
  const Int3 at = corner + Int3{static_cast<int>(threadIdx.x), static_cast<int>(threadIdx.y), 0};
  if (!isBeforeEnd(at, box)) return;

  const int plane = size.x * size.y;
  const float* column = tile + (threadIdx.y + radius.y) * size.x + threadIdx.x + radius.x;
  const float range = -kLog2OfE * kernel.range;
  float centres[kOwn];
  float sums[kOwn] = {};
  float weights[kOwn] = {};
#pragma unroll
  for (int k = 0; k < kOwn; ++k) centres[k] = column[(k + RadiusZ) * plane];
  for (int y = -radius.y; y <= radius.y; ++y) {
    for (int x = -radius.x; x <= radius.x; ++x) {
      const float across = -kLog2OfE * (kernel.spatial.x * (x * x) + kernel.spatial.y * (y * y));
#pragma unroll
      for (int i = 0; i < kOwn + 2 * RadiusZ; ++i) {
        const float value = column[i * plane + y * size.x + x];
#pragma unroll
        for (int k = max(i - 2 * RadiusZ, 0); k <= min(i, kOwn - 1); ++k) {
          const int z = i - k - RadiusZ;
          const float difference = value - centres[k];
          const float spatial = fmaf(kernel.spatial.z, -kLog2OfE * (z * z), across);
          const float weight = powerOfTwo(fmaf(range * difference, difference, spatial));
          sums[k] = fmaf(weight, difference, sums[k]);
          weights[k] += weight;
        }
      }
    }
  }
#pragma unroll
  for (int k = 0; k < kOwn; ++k) {
    if (at.z + k < box.end().z)
      out.writeNumber(at + Int3{0, 0, k}, __fadd_rn(centres[k], __fdividef(sums[k], weights[k])));
  }
}

}  // namespace

void launchBilateral(const kernels::Bilateral& kernel, const Launch& run) {
  constexpr std::array kByRadius{bilateralKernel<0>, bilateralKernel<1>, bilateralKernel<2>,
                                 bilateralKernel<3>, bilateralKernel<4>};
  const std::size_t bytes = sizeof(float) * voxelCount(kTile + kernel.radius + kernel.radius);
  if (kernel.radius.z >= std::ssize(kByRadius) || bytes > kMaxSharedBytes)
    return kernelTable().references.run(kernel, run);
  run.inChunks(run.gpu.itemsPerChunk(4.0 * voxelCount(windowSize(kernel.radius))),
               [&](const Arrays& arrays, const Box& chunk) {
                 launch("bilateral filter", kByRadius.at(kernel.radius.z),
                        {covering(chunk.size, kTile).blocks, {kTile.x, kTile.y, 1}, bytes},
                        run.gpu.stream, kernel, NumberTexture(*arrays.values), arrays.volumes().out,
                        chunk);
               });
}

}  // namespace vxs::cuda
