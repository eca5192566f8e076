#pragma once

#include "volume/analysis/label_statistics.hpp"

// The numeric columns of the tables of labels and components, for every place that names one.
namespace vxs {

struct Column {
  std::string name;   ///< As in a CSV file.
  std::string title;  ///< As in the window and in a report.
  /// Returns NaN where the figure is undefined, or was not measured.
  double (*valueOf)(const LabelStatistics&) = nullptr;
  /// Set for a column that a table has only on request: what must be measured for it.
  bool Extras::*needs = nullptr;

  /// `mm`, `mm2`, `mm3`, or empty. A column with such a unit needs the voxel spacing.
  std::string lengthUnit() const;
};

const std::vector<Column>& allColumns();
/// Throws a `UsageError` that suggests the nearest name.
const Column& columnNamed(std::string_view name);

/// The names of the optional columns: all of them, or those that `extras` give.
std::vector<std::string> optionalColumns();
std::vector<std::string> optionalColumns(const Extras& extras);
/// Parses `all`, or a list of optional columns. Throws a `UsageError` for an unknown one.
std::vector<std::string> parseColumns(std::string_view text);
Extras extrasFor(const std::vector<std::string>& columns);

/// The title of a figure that a step records, with its unit: `Tb.Th (mm)` for `tb_th_mm`.
std::string titleOfFigure(const std::string& name);

}  // namespace vxs
