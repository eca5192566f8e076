#include "volume/analysis/tables.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <glm/common.hpp>
#include <set>

#include "volume/analysis/statistics.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

constexpr std::string_view kValueColumns = "voxels,volume_mm3,mean,std,min,max";

std::string numberCell(const std::optional<double>& number, int digits = 10) {
  return number ? fmt::format(FMT_COMPILE("{:.{}g}"), *number, digits) : "";
}

std::string valueCells(const IntensityStatistics& statistics) {
  if (!statistics.hasValues)
    return fmt::format("{},{},,,,", statistics.voxels, numberCell(statistics.volumeMm3));
  return fmt::format(FMT_COMPILE("{},{},{:.10g},{:.10g},{:.10g},{:.10g}"), statistics.voxels,
                     numberCell(statistics.volumeMm3), statistics.mean,
                     statistics.standardDeviation, statistics.range.low, statistics.range.high);
}

std::string centroidCells(const glm::dvec3& centroid, const Grid& grid) {
  if (!grid.spacingKnown) return ",,";
  const glm::dvec3 mm = centroid + 0.0;  // adding 0.0 turns -0 into 0
  return fmt::format(FMT_COMPILE("{:.10g},{:.10g},{:.10g}"), mm.x, mm.y, mm.z);
}

class StatisticsCsv {
 public:
  StatisticsCsv(const State& state, const std::vector<std::string>& columns, ByteSink& file,
                std::string_view leadingColumns = "")
      : state_(state),
        source_(state.source->wholeGrid()),
        columns_(columns),
        file_(file),
        text_(fmt::format("{}label,{},centroid_l_mm,centroid_p_mm,centroid_s_mm,first_i,first_j,"
                          "first_k,last_i,last_j,last_k,"
                          "surface_area_mm2,equivalent_diameter_mm,sphericity,unit,name{}{}\n",
                          leadingColumns, kValueColumns, columns.empty() ? "" : ",",
                          fmt::join(columns, ","))) {}

  void operator()(const LabelStatistics& statistics, std::string_view leadingCells = "") {
    text_ += leadingCells;
    // Bounding boxes are reported in the source's grid, like the points that steps take.
    const auto inSource = [&](Int3 index) {
      return glm::round(source_.index(state_.labelGrid().position(toVector(index))) * 1e3) / 1e3 +
             0.0;
    };
    glm::dvec3 first(HUGE_VAL);
    glm::dvec3 last(-HUGE_VAL);
    const Int3 span = statistics.bounds.size - Int3{1, 1, 1};
    for (int corner = 0; corner < 8; ++corner) {
      const glm::dvec3 index =
          inSource(statistics.bounds.origin +
                   Int3{corner % 2 * span.x, corner / 2 % 2 * span.y, corner / 4 * span.z});
      first = glm::min(first, index);
      last = glm::max(last, index);
    }
    fmt::format_to(std::back_inserter(text_),
                   FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{:.4g},{},{}"),
                   numberOf(statistics.label, state_.labelStyles), valueCells(statistics.values),
                   centroidCells(statistics.centroid, state_.labelGrid()), first.x, first.y,
                   first.z, last.x, last.y, last.z, numberCell(statistics.areaMm2, 6),
                   numberCell(statistics.equivalentDiameterMm), statistics.sphericity,
                   textCell(state_.unit), textCell(nameOf(statistics.label, state_.labelStyles)));
    for (const std::string& column : columns_)
      text_.append(",").append(numberCell(column == "peak" ? statistics.peak : statistics.total()));
    text_ += '\n';
    if (text_.size() > 1 << 20) flush();
  }

  void flush() {
    file_.writeText(text_);
    text_.clear();
  }

 private:
  const State& state_;
  Grid source_;
  const std::vector<std::string>& columns_;
  ByteSink& file_;
  std::string text_;
};

}  // namespace

const std::vector<std::string>& optionalColumns() {
  static const std::vector<std::string> names{"peak", "total"};
  return names;
}

std::vector<std::string> parseColumns(std::string_view text) {
  if (lowerCase(trim(text)) == "all") return optionalColumns();
  std::vector<std::string> columns;
  for (const std::string_view word : split(text, ",")) {
    const std::string name = lowerCase(trim(word));
    if (std::ranges::count(optionalColumns(), name) == 0)
      throw UsageError(fmt::format("unknown column '{}'; {}", printable(name),
                                   suggest(name, optionalColumns())));
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
  }
  return columns;
}

Peak peakFor(const std::vector<std::string>& columns) {
  return std::ranges::count(columns, "peak") > 0 ? Peak::Find : Peak::Skip;
}

void writeStatistics(const State& state,
                     const std::function<void(const StatisticsConsumer&)>& report, ByteSink& file,
                     Progress& progress, const std::vector<std::string>& columns) {
  StatisticsCsv table(state, columns, file);
  report([&](const LabelStatistics& statistics) {
    progress.throwIfCancelled();
    table(statistics);
  });
  table.flush();
}

void writeCurves(const State& state, const std::vector<TimePoint>& points, ByteSink& file,
                 const std::vector<std::string>& columns) {
  StatisticsCsv table(state, columns, file, "time_index,time_s,");
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (const LabelStatistics& statistics : points[i].labels)
      table(statistics, fmt::format("{},{},", i, numberCell(points[i].seconds)));
  }
  table.flush();
}

void writeMeasures(const State& state, ByteSink& file) {
  std::string text = fmt::format("name,{}\n", kMeasureColumns);
  for (const Measure& measure : state.measures)
    text += fmt::format("{},{}\n", textCell(measure.name), measureCells(measure));
  file.writeText(text);
}

std::string measureCells(const Measure& measure) {
  return fmt::format("{},{},{}", valueCells(measure.statistics),
                     measure.fraction ? fmt::format("{:.10g}", *measure.fraction) : "",
                     textCell(measure.unit));
}

std::vector<std::string> distinctNames(std::vector<std::string> names) {
  std::set<std::string> taken;
  std::vector<std::string*> repeats;
  for (std::string& name : names) {
    if (!taken.insert(name).second) repeats.push_back(&name);
  }
  for (std::string* name : repeats) {
    int number = 2;
    while (!taken.insert(fmt::format("{}_{}", *name, number)).second) ++number;
    *name = fmt::format("{}_{}", *name, number);
  }
  return names;
}

std::string textCell(std::string_view text) {
  std::string cell = trim(text).find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",\";") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace vxs
