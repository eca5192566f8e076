#pragma once

#include "volume/analysis/label_statistics.hpp"

// The statistics that need more than one pass of sums over a region. Definitions are IBSI's.
namespace vxs {

/// A figure that is undefined, or was not asked for, is NaN. Lengths are in mm.
struct ExtraStatistics {
  double median = NAN;
  double p10 = NAN;
  double p90 = NAN;
  double skewness = NAN;
  double kurtosis = NAN;  ///< The excess kurtosis.

  glm::dvec3 axisLengths{NAN};  ///< Major, minor and least: 4 times the root of each eigenvalue.
  double elongation = NAN;
  double flatness = NAN;
  glm::dvec3 majorAxis{NAN};  ///< A unit vector in LPS, whose largest component is positive.

  double maxDiameter = NAN;
  double axialLong = NAN;
  double axialShort = NAN;
  std::array<glm::dvec3, 2> maxDiameterEnds = {};  ///< In LPS.
  std::array<glm::dvec3, 2> axialLongEnds = {};

  double solidity = NAN;
  double euler = NAN;
};

/// The statistics of each of `regions` in a whole volume. One with no voxels has a count of 0.
std::vector<LabelStatistics> measureRegions(const ExecutionContext& context, const State& state,
                                            const Voxels& layer, Regions regions,
                                            const Extras& extras);

/// Calls `consume` for each of `components` in the order of their numbers. They must cover exactly
/// the labelled voxels of `layer`.
void measureEachComponent(const ExecutionContext& context, const State& state, const Voxels& layer,
                          const ConnectedComponents& components, const Extras& extras,
                          const StatisticsConsumer& consume);

namespace scratch_bytes {
std::size_t measureEachComponent(Int3 size);
}

}  // namespace vxs
