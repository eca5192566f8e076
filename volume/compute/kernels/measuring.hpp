#pragma once

#include "volume/compute/kernels/label_sampling.hpp"
#include "volume/compute/kernels/morphometry.hpp"
#include "volume/compute/kernels/steady_diffusion.hpp"
#include "volume/compute/kernels/thinning.hpp"

namespace vxs::kernels {

/// Declares the kernels of shape, bone, pores and skeletons, which both engines run as they are.
template <typename KernelTable>
void addMeasuringKernelsTo(KernelTable& table) {
  table.template add<AccumulateAreas, AccumulateMoments, AccumulateCubes, PaintComponents>();
  table.template add<ListVoxels<PickValues>, ListVoxels<PickHullCandidates>,
                     ListVoxels<PickPositive>>();
  table.template add<SurveyMask, Select<InMirroredStructure>, SumInterface, SumEulerTerms, SumRadii,
                     CountIntercepts>();
  table.template add<LinkVoxels, FindOutflow, FindDissipation, AddScaled, SumBlocks>();
  table.template add<Coarsen<VoxelLinks>, Relax<VoxelLinks>, Restrict<VoxelLinks>,
                     Prolong<VoxelLinks>>();
  table.template add<Coarsen<CellLinks>, Relax<CellLinks>, Restrict<CellLinks>,
                     Prolong<CellLinks>>();
  table.template add<MarkPeel, RemovePeel, CopyLengths, SampleLabelsSmoothly>();
}

}  // namespace vxs::kernels
