#include "volume/compute/kernels/measuring.hpp"
#include "volume/compute/cpu/kernel_table.hpp"

namespace vxs::cpu {

void addMeasuringKernels(KernelTable& table) { kernels::addMeasuringKernelsTo(table); }

}  // namespace vxs::cpu
