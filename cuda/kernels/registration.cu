#include "cuda/kernels/reference.cuh"
#include "volume/compute/kernels/registration/all.hpp"

namespace vxs::cuda {

void addRegistrationKernels(KernelTable& table) { kernels::addRegistrationKernelsTo(table); }

}  // namespace vxs::cuda
