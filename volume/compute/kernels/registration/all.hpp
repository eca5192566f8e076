#pragma once

#include "volume/compute/kernels/registration/deformation.hpp"
#include "volume/compute/kernels/registration/similarity.hpp"
#include "volume/compute/kernels/warp.hpp"

namespace vxs::kernels {

/// Declares the kernels of registration and warping, which both engines run as they are.
template <typename KernelTable>
void addRegistrationKernelsTo(KernelTable& table) {
  table.template add<InvertWarp, WarpImage, WarpLabels, WriteDisplacement, WriteJacobian>();
  table.template add<Downsample, HashVoxels, MapThroughBins, SampleField, MatchSamples,
                     SumMetricGradient>();
  table.template add<WarpAndMultiply, FindForces, ComposeStep, RefineField, CountFolds,
                     SmoothNearFolds, PackField>();
}

}  // namespace vxs::kernels
