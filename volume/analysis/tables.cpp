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
  StatisticsCsv(const State& state, ByteSink& file)
      : state_(state),
        file_(file),
        text_(fmt::format("label,{},centroid_l_mm,centroid_p_mm,centroid_s_mm,first_i,first_j,"
                          "first_k,last_i,last_j,last_k,"
                          "surface_area_mm2,equivalent_diameter_mm,sphericity,unit,name\n",
                          kValueColumns)) {}

  void operator()(const LabelStatistics& statistics) {
    // Bounding boxes are reported in the source's grid, like the points that steps take.
    const auto inSource = [&](Int3 index) {
      return glm::round(state_.source->wholeGrid().index(state_.grid.position(toVector(index))) *
                        1e3) /
                 1e3 +
             0.0;
    };
    const glm::dvec3 first = inSource(statistics.bounds.origin);
    const glm::dvec3 last = inSource(statistics.bounds.end() - Int3{1, 1, 1});
    fmt::format_to(std::back_inserter(text_),
                   FMT_COMPILE("{},{},{},{},{},{},{},{},{},{},{},{:.4g},{},{}\n"), statistics.label,
                   valueCells(statistics.values), centroidCells(statistics.centroid, state_.grid),
                   first.x, first.y, first.z, last.x, last.y, last.z,
                   numberCell(statistics.areaMm2, 6), numberCell(statistics.equivalentDiameterMm),
                   statistics.sphericity, textCell(state_.unit),
                   textCell(nameOf(statistics.label, state_.labelStyles)));
    if (text_.size() > 1 << 20) flush();
  }

  void flush() {
    file_.writeText(text_);
    text_.clear();
  }

 private:
  const State& state_;
  ByteSink& file_;
  std::string text_;
};

}  // namespace

void writeStatistics(const State& state,
                     const std::function<void(const StatisticsConsumer&)>& report, ByteSink& file,
                     Progress& progress) {
  StatisticsCsv table(state, file);
  report([&](const LabelStatistics& statistics) {
    progress.throwIfCancelled();
    table(statistics);
  });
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
