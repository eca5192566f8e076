#pragma once

#include "volume/analysis/columns.hpp"
#include "volume/analysis/distributions.hpp"
#include "volume/analysis/skeleton_graph.hpp"
#include "volume/io/files/new_file.hpp"

// Writes statistics as CSV files. An undefined value is an empty cell.
namespace vxs {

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

/// The columns `kMeasureColumns` are followed by one for each figure that any measure has.
void writeMeasures(const State& state, ByteSink& file);
void writeBranches(const State& state, const std::vector<Branch>& branches, ByteSink& file);
void writeHistograms(const State& state, const LabelHistograms& histograms, ByteSink& file);
/// Each label has a row for each slice from its first to its last.
void writeProfiles(const State& state, const LabelProfiles& profiles, ByteSink& file);

/// Ten significant digits, or an empty cell.
std::string numberCell(const std::optional<double>& number, int digits = 10);

inline constexpr std::string_view kMeasureColumns =
    "voxels,volume_mm3,mean,std,min,max,fraction,unit";
/// Formats a measure as the CSV cells that `kMeasureColumns` names.
std::string measureCells(const Measure& measure);
/// Makes names unique: a second `bone` becomes `bone_2`, or the next number that is free.
std::vector<std::string> distinctNames(std::vector<std::string> names);

/// Formats one line of text as a CSV cell, quoted if needed and escaped against formula injection.
std::string textCell(std::string_view text);

}  // namespace vxs
