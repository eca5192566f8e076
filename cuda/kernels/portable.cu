// Compiled without fused multiply-adds, so that these kernels round as they do on the CPU.

#include "cuda/kernels/kernels.hpp"
#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/optimised.hpp"
#include "volume/compute/kernels/kernel.hpp"

namespace vxs::cuda {
namespace {

constexpr int kThreads = 256;

template <typename Kernel>
__global__ void __launch_bounds__(kThreads)
    forEachItem(Kernel kernel, kernels::Volumes volumes, Box items) {
  const Int3 item = itemNumber(threadItem().x, items.size);
  if (item.z < items.size.z) kernel(items.origin + item, volumes);
}

template <typename Kernel>
constexpr bool kHasOptimisedLaunch = requires(const Kernel& kernel, const Stream& stream) {
  launchOptimised(kernel, Arrays{}, Box{}, stream);
};

}  // namespace

void launchPortable(const kernels::Kernel& kernel, const Array* values, const Array* labels,
                    const Array* out, const Box& items, const Stream& stream) {
  const Arrays arrays{values, labels, out};
  const LaunchShape shape =
      covering({static_cast<int>(voxelCount(items.size)), 1, 1}, {kThreads, 1, 1});
  std::visit(
      [&](const auto& which) {
        if constexpr (kHasOptimisedLaunch<std::decay_t<decltype(which)>>) {
          launchOptimised(which, arrays, items, stream);
        } else {
          launch("portable kernel", forEachItem<std::decay_t<decltype(which)>>, shape, stream,
                 which, arrays.volumes(), items);
        }
      },
      kernel.which);
}

}  // namespace vxs::cuda
