#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/kernels/active_contour.hpp"
#include "volume/compute/kernels/corrections.hpp"
#include "volume/compute/kernels/edits.hpp"
#include "volume/compute/kernels/expression.hpp"
#include "volume/compute/kernels/floats.hpp"
#include "volume/compute/kernels/layers.hpp"
#include "volume/compute/kernels/local_thickness.hpp"
#include "volume/compute/kernels/padding.hpp"
#include "volume/compute/kernels/path_tiles.hpp"
#include "volume/compute/kernels/resampling.hpp"
#include "volume/compute/kernels/sampling.hpp"
#include "volume/compute/kernels/shapes.hpp"
#include "volume/compute/kernels/slice_interpolation.hpp"
#include "volume/compute/kernels/value_statistics.hpp"
#include "volume/compute/kernels/vesselness.hpp"

namespace vxs::cpu {

void addUnspecialisedKernels(KernelTable& table) {
  using namespace kernels;
  table.add<SaveBox, RestoreBox>();
  table.add<ThresholdFloats, WriteCoarseKeys, Quantise>();
  table.add<AccumulateValueSums, FindPeaks, ReadVoxels, ClimbToPeak>();
  table.add<FindSharedBits, ReplaceGroup, PickByRank, PickFromGroup>();
  table.add<FindLabelBounds, Select<HasLabelInBox>, ClaimVoxels, SettleClaims, StampBox>();
  table.add<SampleLabels, SampleImage, ResampleSpline<4, AffineMap>, Evaluate>();
  table.add<BuildSphereOctreeTier, FindLargestSpheres>();
  table.add<ExtendValidVoxels, CopyWhereValid, MarkEdgeOfField>();
  table.add<ResampleNearest, ResampleLinear, ResampleSpline<2>, ResampleSpline<4>>();
  table.add<Select<InRegion>, Select<InLayer>, Select<InOutline>>();
  table.add<FindPaintedSlices, Select<IsBetweenSlices>>();
  table.add<ReduceMaxHessianNorm, FrangiVesselness>();
  table.add<AccumulateRegionChange, AttachToMeans, FlowByCurvature>();
  table.add<ApplyGain, FindRadialSteps, IsolateRings, SubtractRings>();
  table.add<InitPathCosts, QueuePathTiles, RelaxPathTiles>();
  table.add<QueueImprovingVoxels, RelaxPathCosts, RequeueDeferredCosts, WriteNearestLabels>();
}

}  // namespace vxs::cpu
