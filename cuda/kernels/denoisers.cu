#include "cuda/kernels/denoisers.cuh"
#include "cuda/kernels/reference.cuh"

namespace vxs::cuda {
namespace {

constexpr int kSlicesOfAThread = 8;

/// Marches along z, where the flow into one voxel is the flow out of the one before.
__global__ void diffusionKernel(kernels::AnisotropicDiffusion kernel, Box box) {
  const Int3 item = threadItem();
  const Int3 at = box.origin + Int3{item.x, item.y, item.z * kSlicesOfAThread};
  if (!isBeforeEnd(at, box)) return;
  const Int3 size = kernel.in.size;
  const auto flow = [&](float difference, float weight) {
    return __fmul_rn(weight * difference,
                     powerOfTwo(-kLog2OfE * kernel.sharpness * weight * difference * difference));
  };
  const auto at3 = [&](int k) { return Int3{at.x, at.y, clampIndex(at.z + k, size.z)}; };
  float column[kSlicesOfAThread + 2];
#pragma unroll
  for (int k = 0; k < kSlicesOfAThread + 2; ++k) column[k] = __ldg(&kernel.in[at3(k - 1)]);
  const int left = at.x > 0 ? -1 : 0;
  const int right = at.x + 1 < size.x ? 1 : 0;
  const int up = at.y > 0 ? -size.x : 0;
  const int down = at.y + 1 < size.y ? size.x : 0;
  const float share = 1 / kernel.damping();
  float passed = flow(column[1] - column[0], kernel.coupling.z);
#pragma unroll
  for (int k = 0; k < kSlicesOfAThread; ++k) {
    const float* centre = &kernel.in[at3(k)];
    const float own = column[k + 1];
    const auto from = [&](int step, float weight) {
      return flow(__ldg(centre + step) - own, weight);
    };
    const float onward = flow(column[k + 2] - own, kernel.coupling.z);
    const float sum = from(left, kernel.coupling.x) + from(right, kernel.coupling.x) +
                      from(up, kernel.coupling.y) + from(down, kernel.coupling.y) - passed + onward;
    if (at.z + k < box.end().z) kernel.out[at + Int3{0, 0, k}] = fmaf(sum, share, own);
    passed = onward;
  }
}

void launchDiffusion(const kernels::AnisotropicDiffusion& kernel, const Arrays& /*arrays*/,
                     const Box& items, const Stream& stream) {
  launch(
      "diffusion", diffusionKernel,
      covering({items.size.x, items.size.y, ceilDiv(items.size.z, kSlicesOfAThread)}, {32, 8, 1}),
      stream, kernel, items);
}

}  // namespace

void addDenoiserKernels(KernelTable& table) {
  using namespace kernels;
  table.add<Bilateral>();
  table.add<NonLocalMeansDifference<Level>, NonLocalMeansAccumulate<Level>>();
  table.add<NonLocalMeansDifference<float>, NonLocalMeansAccumulate<float>>();
  table.specialise<AnisotropicDiffusion>(launchDiffusion);
  table.specialise<Bilateral>(launchBilateral);
  table.specialise<NonLocalMeans>(launchNonLocalMeans);
}

}  // namespace vxs::cuda
