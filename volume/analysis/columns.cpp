#include "volume/analysis/columns.hpp"

#include <fmt/core.h>

#include "volume/analysis/extra_statistics.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

using Row = const LabelStatistics&;

double ifValued(Row row, double value) { return row.values.hasValues ? value : NAN; }

template <int Axis>
double centroidAlong(Row row) {
  return row.values.volumeMm3 ? row.centroid[Axis] : NAN;
}

template <double ExtraStatistics::*Figure>
double extraFigure(Row row) {
  return row.extra ? (*row.extra).*Figure : NAN;
}

template <glm::dvec3 ExtraStatistics::*Vector, int Part>
double extraPart(Row row) {
  return row.extra ? ((*row.extra).*Vector)[Part] : NAN;
}

}  // namespace

std::string Column::lengthUnit() const {
  const std::string last = name.substr(name.rfind('_') + 1);
  return last.starts_with("mm") ? last : "";
}

const std::vector<Column>& allColumns() {
  using Extra = ExtraStatistics;
  static const std::vector<Column> columns{
      {"voxels", "Voxels", [](Row row) { return static_cast<double>(row.values.voxels); }},
      {"volume_mm3", "Volume (mm\u00B3)",
       [](Row row) { return row.values.volumeMm3.value_or(NAN); }},
      {"mean", "Mean", [](Row row) { return ifValued(row, row.values.mean); }},
      {"std", "Deviation", [](Row row) { return ifValued(row, row.values.standardDeviation); }},
      {"min", "Minimum", [](Row row) { return ifValued(row, row.values.range.low); }},
      {"max", "Maximum", [](Row row) { return ifValued(row, row.values.range.high); }},
      {"centroid_l_mm", "Centroid L (mm)", centroidAlong<0>},
      {"centroid_p_mm", "Centroid P (mm)", centroidAlong<1>},
      {"centroid_s_mm", "Centroid S (mm)", centroidAlong<2>},
      {"surface_area_mm2", "Surface (mm\u00B2)", [](Row row) { return row.areaMm2.value_or(NAN); }},
      {"equivalent_diameter_mm", "Equivalent diameter (mm)",
       [](Row row) { return row.equivalentDiameterMm.value_or(NAN); }},
      {"sphericity", "Sphericity", [](Row row) { return row.sphericity; }},
      {"median", "Median", extraFigure<&Extra::median>, &Extras::distribution},
      {"p10", "10th percentile", extraFigure<&Extra::p10>, &Extras::distribution},
      {"p90", "90th percentile", extraFigure<&Extra::p90>, &Extras::distribution},
      {"skewness", "Skewness", extraFigure<&Extra::skewness>, &Extras::distribution},
      {"kurtosis", "Excess kurtosis", extraFigure<&Extra::kurtosis>, &Extras::distribution},
      {"peak", "Peak", [](Row row) { return row.peak.value_or(NAN); }, &Extras::peak},
      {"total", "Total", [](Row row) { return row.total().value_or(NAN); }, &Extras::total},
      {"max_diameter_mm", "Longest diameter (mm)", extraFigure<&Extra::maxDiameter>,
       &Extras::diameters},
      {"axial_long_mm", "Axial long axis (mm)", extraFigure<&Extra::axialLong>, &Extras::diameters},
      {"axial_short_mm", "Axial short axis (mm)", extraFigure<&Extra::axialShort>,
       &Extras::diameters},
      {"major_axis_mm", "Major axis (mm)", extraPart<&Extra::axisLengths, 0>, &Extras::axes},
      {"minor_axis_mm", "Minor axis (mm)", extraPart<&Extra::axisLengths, 1>, &Extras::axes},
      {"least_axis_mm", "Least axis (mm)", extraPart<&Extra::axisLengths, 2>, &Extras::axes},
      {"elongation", "Elongation", extraFigure<&Extra::elongation>, &Extras::axes},
      {"flatness", "Flatness", extraFigure<&Extra::flatness>, &Extras::axes},
      {"major_l", "Major axis L", extraPart<&Extra::majorAxis, 0>, &Extras::axes},
      {"major_p", "Major axis P", extraPart<&Extra::majorAxis, 1>, &Extras::axes},
      {"major_s", "Major axis S", extraPart<&Extra::majorAxis, 2>, &Extras::axes},
      {"solidity", "Solidity", extraFigure<&Extra::solidity>, &Extras::solidity},
      {"euler", "Euler number", extraFigure<&Extra::euler>, &Extras::euler}};
  return columns;
}

const Column& columnNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const Column& column : allColumns()) {
    if (column.name == lowerCase(name)) return column;
    names.push_back(column.name);
  }
  throw UsageError(fmt::format("unknown column '{}'; {}", printable(name), suggest(name, names)));
}

std::vector<std::string> optionalColumns() {
  std::vector<std::string> names;
  for (const Column& column : allColumns()) {
    if (column.needs != nullptr) names.push_back(column.name);
  }
  return names;
}

std::vector<std::string> optionalColumns(const Extras& extras) {
  std::vector<std::string> names = optionalColumns();
  std::erase_if(names, [&](const std::string& name) { return !(extras.*columnNamed(name).needs); });
  return names;
}

std::vector<std::string> parseColumns(std::string_view text) {
  if (lowerCase(trim(text)) == "all") return optionalColumns();
  std::vector<std::string> columns;
  for (const std::string_view word : split(text, ",")) {
    // Every table has the columns that are not optional.
    if (const Column& column = columnNamed(word);
        column.needs != nullptr && std::ranges::count(columns, column.name) == 0)
      columns.push_back(column.name);
  }
  return columns;
}

Extras extrasFor(const std::vector<std::string>& columns) {
  Extras extras;
  for (const std::string& name : columns) {
    if (const auto needs = columnNamed(name).needs) extras.*needs = true;
  }
  return extras;
}

std::string titleOfFigure(const std::string& name) {
  static const std::map<std::string, std::string> titles{{"bv_tv", "BV/TV"},
                                                         {"bs_bv_per_mm", "BS/BV (1/mm)"},
                                                         {"tb_th_mm", "Tb.Th (mm)"},
                                                         {"tb_th_std_mm", "Tb.Th.SD (mm)"},
                                                         {"tb_sp_mm", "Tb.Sp (mm)"},
                                                         {"tb_n_per_mm", "Tb.N (1/mm)"},
                                                         {"conn_d_per_mm3", "Conn.D (1/mm\u00B3)"},
                                                         {"anisotropy", "Degree of anisotropy"},
                                                         {"porosity", "Porosity"},
                                                         {"open_porosity", "Open porosity"},
                                                         {"closed_porosity", "Closed porosity"},
                                                         {"tortuosity", "Tortuosity factor"}};
  return titles.contains(name) ? titles.at(name) : name;
}

}  // namespace vxs
