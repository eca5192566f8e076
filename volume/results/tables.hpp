#pragma once

#include "volume/io/output/new_file.hpp"
#include "volume/primitives/statistics.hpp"

// CSV files of figures. A figure that does not exist is an empty cell.
namespace vxs {

/// A row for each of the figures that `report` gives.
void writeFigures(const State& state, const std::function<void(const FiguresConsumer&)>& report,
                  ByteSink& file, Progress& progress);
/// A row for each label.
void writeLabelTable(Engine& engine, const State& state, ByteSink& file, Progress& progress);
/// A row for each connected piece of each label. With `corners`, voxels have 26 neighbours, not 6.
void writePieceTable(Engine& engine, const State& state, bool corners, ByteSink& file,
                     Progress& progress);
void writeMeasures(const State& state, ByteSink& file);

inline constexpr std::string_view kMeasureColumns =
    "voxels,volume_mm3,mean,std,min,max,fraction,unit";
/// The cells under `kMeasureColumns`.
std::string measureCells(const Measure& measure);
/// The second `bone` becomes `bone_2`, or the next number that no name has taken for itself.
std::vector<std::string> distinctNames(std::vector<std::string> names);

/// Of one line of text: quoted if need be, and never what a spreadsheet would run as a formula.
std::string textCell(std::string_view text);

}  // namespace vxs
