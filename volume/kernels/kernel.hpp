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
      TabulateLevels, MapLevels, RescaleSlices, ExtremeOfThree, Subtract, KeepLocked, Bilateral,
      SumSecondDifferences,
      LoadField, StoreField, CorrelateAxis, Diffuse, SquareDifference, WeighPatch,
      RaiseToHessianNorm, RaiseToVesselness,
      ResampleNearest, ResampleSpline<2>, ResampleSpline<4>,
      Select<HasLabel>, Select<HasLevel>, Select<IsAtMost>,
      CombineMasks, ShiftMask, DilateByChords, ClaimMask, LoadComplement,
      Select<InRegion>, Select<InLayer>, Select<InOutline>,
      CopyBox, SaveBox, RestoreBox, PaintStroke, SurveySlices, Select<IsBetweenSlices>,
      DistanceInRows, DistanceInLines, RaiseToGreatest, GatherBalls, FindLargestBalls,
      SumChunks<StartsOfRuns>, SumChunks<Roots>, SumChunks<Ties>,
      PlantForest, FindRuns, JoinRuns, NumberRuns, MarkRoots, CountInPieces, CountSizes,
      ChooseRuns<HasMarkedRoot>, ChooseRuns<CountsAtLeast>, LabelPieces, SelectFaces,
      Climb, SurveyBasins, JoinShallowBasins, Select<IsOnDivide>,
      OpenBids, CarryBids, ResumeBids, AwardBids,
      CountLevels, CountResiduals, GatherSums> which;
  // clang-format on
};

}  // namespace vxs::kernels
