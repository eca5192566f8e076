#pragma once

#include "volume/analysis/statistics.hpp"
#include "volume/io/files/new_file.hpp"

// Writes statistics as CSV files. An undefined value is an empty cell.
namespace vxs {

/// Writes a row for each set of label statistics that `report` produces.
void writeStatistics(const State& state,
                     const std::function<void(const StatisticsConsumer&)>& report, ByteSink& file,
                     Progress& progress);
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
