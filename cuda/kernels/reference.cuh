#pragma once

#include "cuda/kernels/kernel_table.hpp"
#include "cuda/kernels/launch.cuh"

// Runs a kernel's portable reference implementation with one thread per item. Sources that include
// this are compiled without fused multiply-adds, so that they round as the CPU does.
namespace vxs::cuda {

inline constexpr int kReferenceThreads = 256;

template <typename Kernel>
__global__ void __launch_bounds__(kReferenceThreads)
    forEachItem(Kernel kernel, kernels::Volumes volumes, Box items) {
  const Int3 item = itemNumber(threadItem().x, items.size);
  if (item.z < items.size.z) kernel(items.origin + item, volumes);
}

template <typename Kernel>
void launchReference(const Kernel& kernel, const Arrays& arrays, const Box& items,
                     const Stream& stream) {
  const Int3 threads{static_cast<int>(voxelCount(items.size)), 1, 1};
  launch("reference kernel", forEachItem<Kernel>, covering(threads, {kReferenceThreads, 1, 1}),
         stream, kernel, arrays.volumes(), items);
}

template <typename... Kernels>
void KernelTable::add() {
  (references.set<Kernels>(byChunks(launchReference<Kernels>)), ...);
}

}  // namespace vxs::cuda
