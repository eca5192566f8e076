#include "volume/compute/cpu/filters.hpp"

namespace vxs::cpu {

void addFilterKernels(KernelTable& table) {
  table.add<kernels::Sharpen, kernels::GradientMagnitude>();
  table.specialise<kernels::Convolve>(convolve);
  table.specialise<kernels::Median<Level>>(median);
  table.specialise<kernels::Median<float>>(median);
  table.specialise<kernels::SmallMinMax>(smallMinMax);
}

}  // namespace vxs::cpu
