#pragma once

#include <variant>

#include "volume/kernels/between.hpp"
#include "volume/kernels/edits.hpp"
#include "volume/kernels/levels.hpp"
#include "volume/kernels/paths.hpp"
#include "volume/kernels/resampling.hpp"
#include "volume/kernels/shapes.hpp"
#include "volume/kernels/statistics.hpp"
#include "volume/kernels/thickness.hpp"
#include "volume/kernels/vesselness.hpp"
#include "volume/kernels/watershed.hpp"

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
