#include "cuda/kernels/reference.cuh"
#include "volume/compute/kernels/active_contour.hpp"
#include "volume/compute/kernels/corrections.hpp"
#include "volume/compute/kernels/forest.hpp"

namespace vxs::cuda {

void addSegmentingKernels(KernelTable& table) {
  using namespace kernels;
  table.add<LoadRealValues, MultiplySlopes, DiagonaliseTensors>();
  table.add<DrawCandidates, GatherFeatures, PredictClasses>();
  table.add<AccumulateRegionChange, AttachToMeans, FlowByCurvature>();
  table.add<ApplyGain, FindRadialSteps, IsolateRings, SubtractRings>();
}

}  // namespace vxs::cuda
