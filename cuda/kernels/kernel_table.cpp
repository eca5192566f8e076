#include "cuda/kernels/kernel_table.hpp"

namespace vxs::cuda {

const KernelTable& kernelTable() {
  static const KernelTable all = [] {
    KernelTable table;
    for (const auto add :
         {addArrayKernels, addComponentKernels, addDenoiserKernels, addMaskSmoothingKernels,
          addMeasuringKernels, addMeshKernels, addRegistrationKernels, addResamplingKernels,
          addDistanceKernels, addFieldKernels, addFilterKernels, addHistogramKernels,
          addLabelSumKernels, addLevelKernels, addMaskKernels, addSegmentingKernels,
          addShortestPathKernels, addThresholdKernels, addUnspecialisedKernels})
      add(table);
    return table;
  }();
  return all;
}

}  // namespace vxs::cuda
