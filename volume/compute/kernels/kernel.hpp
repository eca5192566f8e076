#pragma once

#include <variant>

#include "volume/compute/kernels/edits.hpp"
#include "volume/compute/kernels/levels.hpp"
#include "volume/compute/kernels/local_thickness.hpp"
#include "volume/compute/kernels/resampling.hpp"
#include "volume/compute/kernels/shapes.hpp"
#include "volume/compute/kernels/shortest_paths.hpp"
#include "volume/compute/kernels/slice_interpolation.hpp"
#include "volume/compute/kernels/statistics.hpp"
#include "volume/compute/kernels/vesselness.hpp"
#include "volume/compute/kernels/watershed.hpp"

namespace vxs::kernels {

/// A variant of all portable kernels. Both engines compile every kernel that is listed here.
struct Kernel {
  // clang-format off
  std::variant<
      BuildLookupTable, MapLevels, RescaleSlices, MinMaxOfThree, Subtract, KeepLocked, Bilateral,
      Laplacian,
      LoadField, StoreField, CorrelateAxis, AnisotropicDiffusion, NonLocalMeansDifference, NonLocalMeansAccumulate,
      ReduceMaxHessianNorm, FrangiVesselness,
      ResampleNearest, ResampleSpline<2>, ResampleSpline<4>,
      Select<HasLabel>, Select<HasLevel>, Select<IsAtMost>,
      CombineMasks, ShiftMask, DilateByChords, AssignLabel, LoadComplement,
      Select<InRegion>, Select<InLayer>, Select<InOutline>,
      CopyBox, SaveBox, RestoreBox, PaintStroke, FindPaintedSlices, Select<IsBetweenSlices>,
      DistanceInRows, DistanceInLines, ReduceMax, BuildSphereOctreeTier, FindLargestSpheres,
      PrefixSumChunks<RunStartTerms>, PrefixSumChunks<RootTerms>, PrefixSumChunks<TieBreakTerms>,
      InitUnionFind, FindRuns, JoinRuns, NumberRuns, MarkRoots, CountComponentVoxels, CountSizes,
      ChooseRuns<HasMarkedRoot>, ChooseRuns<CountsAtLeast>, LabelComponents, SelectBorder,
      JoinSteepestAscent, FindPeaksAndSaddles, JoinShallowBasins, Select<IsOnWatershedLine>,
      InitPathCosts, RelaxPathCosts, RequeueDeferredCosts, WriteNearestLabels,
      CountLevels, CountResiduals, AccumulateLabelSums> which;
  // clang-format on
};

}  // namespace vxs::kernels
