#pragma once

#include "volume/analysis/tables.hpp"
#include "volume/document/source.hpp"
#include "volume/ops/step.hpp"

// Time curves: the statistics of fixed labels in each time point of a series.
namespace vxs {

/// The time points of one of a document's sources.
struct TimeSeries {
  std::string image;
  VolumeReaders points;
  bool fillGaps = false;
};

/// Lists the files of the image `measured`, of the scan and of its other images, in that order, and
/// returns the first that has several time points. Throws an `Error` if none has.
TimeSeries findTimeSeries(const SourceLink& link, const Scan& scan, const std::string& measured,
                          Progress& progress);

/// Returns the result of the first `count` steps.
using StateBefore = std::function<State(std::size_t count)>;

/// Measures the final labels of `steps` in the image `measured`, at each time point. The steps that
/// lead from the series to that image run again for each, and see the labels that they saw at
/// first.
std::vector<TimePoint> measureCurves(Engine& engine, const TimeSeries& series, const Steps& steps,
                                     const StateBefore& stateBefore, const std::string& measured,
                                     Peak peak, Progress& progress);

}  // namespace vxs
