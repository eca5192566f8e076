#include "cuda/kernels/reference.cuh"
#include "volume/compute/kernels/edits.hpp"
#include "volume/compute/kernels/expression.hpp"
#include "volume/compute/kernels/filters.hpp"
#include "volume/compute/kernels/floats.hpp"
#include "volume/compute/kernels/layers.hpp"
#include "volume/compute/kernels/local_thickness.hpp"
#include "volume/compute/kernels/padding.hpp"
#include "volume/compute/kernels/resampling.hpp"
#include "volume/compute/kernels/sampling.hpp"
#include "volume/compute/kernels/shapes.hpp"
#include "volume/compute/kernels/slice_interpolation.hpp"
#include "volume/compute/kernels/value_statistics.hpp"
#include "volume/compute/kernels/vesselness.hpp"
#include "volume/compute/kernels/watershed.hpp"

namespace vxs::cuda {

void addUnspecialisedKernels(KernelTable& table) {
  using namespace kernels;
  table.add<CopyBox, SaveBox, RestoreBox, PaintStroke>();
  table.add<ThresholdFloats, WriteCoarseKeys, Quantise>();
  table.add<AccumulateValueSums, FindPeaks, ReadVoxels, ClimbToPeak>();
  table.add<FindSharedBits, ReplaceGroup, PickByRank, PickFromGroup>();
  table.add<FindLabelBounds, Select<HasLabelInBox>, ClaimVoxels, SettleClaims, StampBox>();
  table.add<SampleLabels, SampleImage, ResampleSpline<4, AffineMap>, Evaluate>();
  table.add<Median<float>>();
  table.add<BuildSphereOctreeTier, FindLargestSpheres>();
  table.add<ExtendValidVoxels, CopyWhereValid, MarkEdgeOfField>();

  table.add<Select<InRegion>, Select<InLayer>, Select<InOutline>>();
  table.add<FindPaintedSlices, Select<IsBetweenSlices>>();
  table.add<ReduceMaxHessianNorm, FrangiVesselness>();
  table.add<OnMask<JoinSteepestAscent>, OnMask<FindBasinPeaks>, OnMask<FindSaddles>>();
  table.add<OnMask<JoinShallowBasins>, OnMask<KeepWatershedLines>>();
}

}  // namespace vxs::cuda
