#include "cuda/kernels/reference.cuh"
#include "volume/compute/kernels/mesh/all.hpp"

namespace vxs::cuda {

void addMeshKernels(KernelTable& table) {
  kernels::addPortableMeshKernels(table);
  table.add<kernels::FindSurfaceCubes>();
}

}  // namespace vxs::cuda
