#include "volume/analysis/tables.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <set>

#include "volume/analysis/statistics.hpp"
#include "volume/core/text.hpp"

namespace vxs {
namespace {

constexpr std::string_view kValueColumns = "voxels,volume_mm3,mean,std,min,max";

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
        file_(file),
        text_(fmt::format("{}label,{},centroid_l_mm,centroid_p_mm,centroid_s_mm,first_i,first_j,"
                          "first_k,last_i,last_j,last_k,"
                          "surface_area_mm2,equivalent_diameter_mm,sphericity,unit,name{}{}\n",
                          leadingColumns, kValueColumns, columns.empty() ? "" : ",",
                          fmt::join(columns, ","))) {
    for (const std::string& name : columns) columns_.push_back(&columnNamed(name));
  }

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
    for (const Column* column : columns_)
      text_.append(",").append(numberCell(column->valueOf(statistics)));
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
  std::vector<const Column*> columns_;
  ByteSink& file_;
  std::string text_;
};

}  // namespace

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
  std::string text = fmt::format("name,{}", kMeasureColumns);
  std::vector<std::string> figures;
  for (const Measure& measure : state.measures) {
    for (const auto& [name, value] : measure.figures) {
      if (std::ranges::count(figures, name) == 0) text += ',' + figures.emplace_back(name);
    }
  }
  for (const Measure& measure : state.measures) {
    text += fmt::format("\n{},{}", textCell(measure.name), measureCells(measure));
    for (const std::string& name : figures) {
      const auto own = std::ranges::find(measure.figures, name, &MeasuredFigure::name);
      text += ',' + (own != measure.figures.end() ? numberCell(own->value) : "");
    }
  }
  file.writeText(text + '\n');
}

void writeBranches(const State& state, const std::vector<Branch>& branches, ByteSink& file) {
  const Grid& grid = state.labelGrid();
  const auto lengthCell = [&](double mm) { return grid.spacingKnown ? numberCell(mm, 7) : ""; };
  std::string text =
      "label,branch,voxels,length_mm,mean_radius_mm,chord_mm,free_ends,start_l_mm,start_p_mm,"
      "start_s_mm,end_l_mm,end_p_mm,end_s_mm,name\n";
  for (std::size_t number = 1; const Branch& branch : branches) {
    text += fmt::format("{},{},{},{},{},{},{},{},{},{}\n",
                        numberOf(branch.label, state.labelStyles), number++, branch.voxels,
                        lengthCell(branch.length), lengthCell(branch.meanRadius),
                        lengthCell(glm::distance(branch.ends[0], branch.ends[1])), branch.freeEnds,
                        centroidCells(branch.ends[0], grid), centroidCells(branch.ends[1], grid),
                        textCell(nameOf(branch.label, state.labelStyles)));
  }
  file.writeText(text);
}

void writeHistograms(const State& state, const LabelHistograms& histograms, ByteSink& file) {
  std::string text = "label,value,count\n";
  for (const auto& [label, counts] : histograms.counts()) {
    for (const auto& [value, count] : counts)
      text +=
          fmt::format("{},{},{}\n", numberOf(label, state.labelStyles), numberCell(value), count);
  }
  file.writeText(text);
}

void writeProfiles(const State& state, const LabelProfiles& profiles, ByteSink& file) {
  std::string text = "label,slice,voxels,mean\n";
  for (const auto& [label, slices] : profiles.slices()) {
    for (int k = slices.begin()->first; k <= slices.rbegin()->first; ++k) {
      const IntensityStatistics own = slices.contains(k) ? slices.at(k) : IntensityStatistics();
      text += fmt::format("{},{},{},{}\n", numberOf(label, state.labelStyles), k, own.voxels,
                          own.hasValues ? numberCell(own.mean) : "");
    }
  }
  file.writeText(text);
}

std::string numberCell(const std::optional<double>& number, int digits) {
  return number && !std::isnan(*number) ? fmt::format(FMT_COMPILE("{:.{}g}"), *number, digits) : "";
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
