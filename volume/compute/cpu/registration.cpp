#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/kernels/registration/all.hpp"

namespace vxs::cpu {

void addRegistrationKernels(KernelTable& table) {
  using namespace kernels;
  addRegistrationKernelsTo(table);
  table.specialise<Downsample>(runItemsVectorised<Downsample>);
  table.specialise<MatchSamples>(runItemsVectorised<MatchSamples>);
  table.specialise<SumMetricGradient>(runItemsVectorised<SumMetricGradient>);
  table.specialise<WarpAndMultiply>(runItemsVectorised<WarpAndMultiply>);
  table.specialise<FindForces>(runItemsVectorised<FindForces>);
  table.specialise<ComposeStep>(runItemsVectorised<ComposeStep>);
  table.specialise<WarpImage>(runItemsVectorised<WarpImage>);
}

}  // namespace vxs::cpu
