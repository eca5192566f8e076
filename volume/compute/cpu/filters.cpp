#include "volume/compute/cpu/filters.hpp"

namespace vxs::cpu {

void addFilterKernels(KernelTable& table) {
  table.add<kernels::GradientMagnitude>();
  table.specialise<kernels::Convolve>(convolve);
  table.specialise<kernels::Median>(median);
  table.specialise<kernels::SmallMinMax>(smallMinMax);
}

}  // namespace vxs::cpu
