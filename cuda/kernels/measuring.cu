#include "cuda/kernels/reference.cuh"
#include "volume/compute/kernels/measuring.hpp"

namespace vxs::cuda {

void addMeasuringKernels(KernelTable& table) { kernels::addMeasuringKernelsTo(table); }

}  // namespace vxs::cuda
