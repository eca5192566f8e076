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

/// Returns the result of all the steps at a time point, counted from 0.
using StateAtTime = std::function<State(std::size_t timePoint, Progress& progress)>;

/// Replays `steps` at any time point. The steps that lead from the series to one of the `wanted`
/// images run again, and see the labels that they saw at first. The labels stay as they are. Throws
/// a `UsageError` if none of those images changes with time. The arguments must outlive the result.
StateAtTime replayInTime(Engine& engine, const TimeSeries& series, const Steps& steps,
                         const StateBefore& stateBefore, const std::vector<std::string>& wanted);

/// The time point for a movie's caption, such as `3 / 40, 12.5 s`.
std::string captionOfTimePoint(const TimeSeries& series, std::size_t timePoint);

/// Measures the final labels of `steps` in the image `measured`, at each time point.
std::vector<TimePoint> measureCurves(Engine& engine, const TimeSeries& series, const Steps& steps,
                                     const StateBefore& stateBefore, const std::string& measured,
                                     const Extras& extras, Progress& progress);

}  // namespace vxs
