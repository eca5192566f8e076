#pragma once

#include "volume/analysis/label_statistics.hpp"
#include "volume/io/files/new_file.hpp"

// Writes statistics as CSV files. An undefined value is an empty cell.
namespace vxs {

/// The columns that a table has only on request, after its usual ones.
const std::vector<std::string>& optionalColumns();
/// Parses `all`, or a list of optional columns. Throws a `UsageError` for an unknown one.
std::vector<std::string> parseColumns(std::string_view text);
Peak peakFor(const std::vector<std::string>& columns);

/// Writes a row for each set of label statistics that `report` produces.
void writeStatistics(const State& state,
                     const std::function<void(const StatisticsConsumer&)>& report, ByteSink& file,
                     Progress& progress, const std::vector<std::string>& columns = {});
/// The statistics of all labels at one time point.
struct TimePoint {
  std::optional<double> seconds;
  std::vector<LabelStatistics> labels;
};
/// Writes time curves: the rows of `writeStatistics` for each time point, after its index and time.
void writeCurves(const State& state, const std::vector<TimePoint>& points, ByteSink& file,
                 const std::vector<std::string>& columns = {});

void writeMeasures(const State& state, ByteSink& file);

inline constexpr std::string_view kMeasureColumns =
    "voxels,volume_mm3,mean,std,min,max,fraction,unit";
/// Formats a measure as the CSV cells that `kMeasureColumns` names.
std::string measureCells(const Measure& measure);
/// Makes names unique: a second `bone` becomes `bone_2`, or the next number that is free.
std::vector<std::string> distinctNames(std::vector<std::string> names);

/// Formats one line of text as a CSV cell, quoted if needed and escaped against formula injection.
std::string textCell(std::string_view text);

}  // namespace vxs
