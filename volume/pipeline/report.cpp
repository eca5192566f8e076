#include "volume/pipeline/report.hpp"

#include <fmt/format.h>

#include <cctype>

#include "volume/analysis/columns.hpp"
#include "volume/analysis/distributions.hpp"
#include "volume/core/text.hpp"
#include "volume/io/common/reader.hpp"
#include "volume/ops/wording.hpp"
#include "volume/pipeline/report/slice_pictures.hpp"

namespace vxs::report {
namespace {

using Rows = std::vector<LabelStatistics>;

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostSeries = 6;

std::string withUnit(std::string_view title, std::string_view unit) {
  return unit.empty() ? std::string(title) : fmt::format("{} ({})", title, unit);
}

void addMeasures(Page& page, const std::vector<Measure>& measures) {
  std::vector<Page::Row> plain;
  for (const auto& [name, values, fraction, unit, figures] : measures) {
    if (figures.empty()) {
      plain.push_back(
          {name, std::to_string(values.voxels), shortNumber(values.volumeMm3.value_or(NAN)),
           shortNumber(fraction.value_or(NAN)), shortNumber(values.hasValues ? values.mean : NAN),
           shortNumber(values.hasValues ? values.standardDeviation : NAN), unit});
      continue;
    }
    Page::Row header{"Measurement"};
    Page::Row row{name};
    for (const MeasuredFigure& figure : figures) {
      header.push_back(titleOfFigure(figure.name));
      row.push_back(shortNumber(figure.value.value_or(NAN)));
    }
    page.addTable(header, {row});
  }
  if (!plain.empty())
    page.addTable(
        {"Measurement", "Voxels", "Volume (mm\u00B3)", "Fraction", "Mean", "Deviation", "Unit"},
        plain);
}

/// The usual columns and `optional` ones, without those that need an unknown spacing.
std::vector<const Column*> columnsOfReport(const State& state,
                                           const std::vector<std::string>& optional) {
  std::vector<std::string> names{"voxels",    "volume_mm3",       "mean",
                                 "std",       "surface_area_mm2", "equivalent_diameter_mm",
                                 "sphericity"};
  names.insert(names.end(), optional.begin(), optional.end());
  std::vector<const Column*> columns;
  for (const std::string& name : names) {
    if (const Column& column = columnNamed(name);
        state.labelGrid().spacingKnown || column.lengthUnit().empty())
      columns.push_back(&column);
  }
  return columns;
}

std::string titleIn(const State& state, const Column& column) {
  return withUnit(column.title,
                  isAmong(column.name, "mean,std,median,p10,p90,peak") ? state.unit : "");
}

void addLabels(Page& page, const State& state, const Rows& labels,
               const std::vector<const Column*>& columns) {
  Page::Row header{"Label"};
  for (const Column* column : columns) header.push_back(titleIn(state, *column));
  std::vector<Page::Row> rows;
  for (const LabelStatistics& label : std::span(labels).first(std::min(labels.size(), kMostRows))) {
    Page::Row& row = rows.emplace_back(Page::Row{nameOf(label.label, state.labelStyles)});
    for (const Column* column : columns) row.push_back(shortNumber(column->valueOf(label)));
  }
  page.addTable(header, rows);
  if (labels.size() > rows.size())
    page.addParagraph(
        fmt::format("These are the first {} of {} labels.", rows.size(), labels.size()));
}

/// A histogram of values, each with a weight.
Chart barsOf(const std::vector<std::pair<double, double>>& weighted, std::string xTitle,
             std::string yTitle) {
  constexpr int kBins = 24;
  Chart chart{Chart::Kind::Bars, std::move(xTitle), std::move(yTitle), {{"", kChartInk}}};
  if (weighted.empty()) return chart;
  const auto [least, most] = std::ranges::minmax(weighted);
  const double width = most.first > least.first ? (most.first - least.first) / kBins : 1;
  auto& bars = chart.series.front().points;
  for (int bin = 0; bin < kBins; ++bin) bars.emplace_back(least.first + (bin + 0.5) * width, 0);
  for (const auto& [value, weight] : weighted)
    bars[std::min(static_cast<int>((value - least.first) / width), kBins - 1)].second += weight;
  return chart;
}

Page::Row spreadOf(const Rows& components, const Column& column, std::string title) {
  std::vector<double> values;
  for (const LabelStatistics& component : components) {
    if (const double value = column.valueOf(component); !std::isnan(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  Page::Row row{std::move(title)};
  for (const double share : {0.0, 0.1, 0.5, 0.9, 1.0}) {
    const double rank = share * (static_cast<double>(values.size()) - 1);
    row.push_back(shortNumber(values.empty()
                                  ? NAN
                                  : std::lerp(values[static_cast<std::size_t>(rank)],
                                              values[static_cast<std::size_t>(std::ceil(rank))],
                                              rank - std::floor(rank))));
  }
  return row;
}

void addComponents(Page& page, const State& state, const Rows& components,
                   const std::vector<const Column*>& columns, bool byCorners) {
  constexpr std::size_t kMostDots = 5000;
  page.addHeading("Connected components");
  page.addParagraph(fmt::format("The labels have {} components at {}-connectivity.",
                                components.size(), byCorners ? 26 : 6));
  std::vector<Page::Row> rows;
  rows.reserve(columns.size());
  for (const Column* column : columns)
    rows.push_back(spreadOf(components, *column, titleIn(state, *column)));
  page.addTable({"", "Minimum", "10th percentile", "Median", "90th percentile", "Maximum"}, rows);

  const Column& size =
      columnNamed(state.labelGrid().spacingKnown ? "equivalent_diameter_mm" : "voxels");
  std::vector<std::pair<double, double>> sizes;
  Chart shapes{Chart::Kind::Dots, size.title, "Sphericity", {{"", kChartInk}}};
  const std::size_t stride = components.size() / kMostDots + 1;
  for (const LabelStatistics& component : components) {
    if (sizes.size() % stride == 0)
      shapes.series.front().points.emplace_back(size.valueOf(component), component.sphericity);
    sizes.emplace_back(size.valueOf(component), 1);
  }
  page.addChart(barsOf(sizes, size.title, "Components"), "The distribution of sizes, by number.");
  page.addChart(shapes, stride == 1
                            ? "Shape against size, with a dot for each component."
                            : fmt::format("Shape against size, for one component in {}.", stride));
}

void addDistributions(Page& page, const ExecutionContext& context, const State& state,
                      const std::vector<Series>& legend, const Rows& labels) {
  LabelProfiles profiles;
  profiles.add(context, state);
  const Int3 size = state.labelGrid().size;
  Chart along{Chart::Kind::Lines, "Slice k", "Share of the slice (%)", legend};
  for (std::size_t i = 0; i < legend.size(); ++i) {
    const auto& slices = profiles.slices().at(labels[i].label);
    for (int k = 0; k < size.z; ++k) {
      const auto voxels = static_cast<double>(slices.contains(k) ? slices.at(k).voxels : 0);
      along.series[i].points.emplace_back(k, 100 * voxels / size.x / size.y);
    }
  }
  page.addChart(along, "The area of the labels in each slice, in the colours of the pictures.");

  const Level first = labels.front().label;
  const std::vector<std::string> names = state.imageNames();
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMostSeries))) {
    LabelHistograms histograms;
    histograms.add(context, state.focusedOn(name));
    if (!histograms.counts().contains(first) || histograms.counts().at(first).size() < 2) continue;
    const auto& counts = histograms.counts().at(first);
    page.addChart(barsOf({counts.begin(), counts.end()},
                         withUnit(name, state.imageNamed(name).unit), "Voxels"),
                  fmt::format("The values of the image {} in {}.", name, legend.front().name));
  }
}

std::string describeGrid(const Grid& grid) {
  const std::string voxels =
      fmt::format("{} \u00D7 {} \u00D7 {} voxels", grid.size.x, grid.size.y, grid.size.z);
  if (!grid.spacingKnown) return voxels + " of unknown size";
  return fmt::format("{} of {:.4g} \u00D7 {:.4g} \u00D7 {:.4g} mm", voxels, grid.spacing.x,
                     grid.spacing.y, grid.spacing.z);
}

std::string sourcesOfDefinitions(const Steps& steps) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(steps,
                               [&](const Step& step) { return step.operation().name == name; });
  };
  std::string text;
  if (has("bone"))
    text +=
        " Bone morphometry follows Bouxsein et al. (J Bone Miner Res 25:1468, 2010), with the "
        "connectivity of Odgaard and Gundersen (Bone 14:173, 1993) and the anisotropy of the mean "
        "intercept length.";
  if (has("bone") || has("thickness"))
    text +=
        " Thickness is that of the largest inscribed spheres (Hildebrand and R\u00FCegsegger, J "
        "Microsc 185:67, 1997).";
  if (has("pores"))
    text +=
        " The tortuosity factor is that of steady diffusion between two opposite faces (Cooper et "
        "al., SoftwareX 5:203, 2016).";
  return text;
}

}  // namespace

void addMethods(Page& page, std::string opening, const Steps& steps, const LabelStyles& styles,
                const std::vector<StepChoice>& choices) {
  const Steps active = activeSteps(steps);
  auto choice = choices.begin();
  for (int number = 0; const Step& step : active) {
    if (step.operation().editor == Editor::LabelStyle) continue;
    std::string sentence = sentenceFor(step, styles);
    sentence.front() =
        static_cast<char>(std::tolower(static_cast<unsigned char>(sentence.front())));
    opening +=
        fmt::format("{} ({}) {}", number == 0 ? " The steps were:" : ";", number + 1, sentence);
    ++number;
    if (choice == choices.end() || choice->line != step.text()) continue;
    std::vector<std::string> values;
    for (const auto& [name, value] : (choice++)->values)
      values.push_back(fmt::format("{} {:.6g}", name, value));
    opening += fmt::format(", which {} {}", step.operation().move != nullptr ? "recorded" : "chose",
                           fmt::join(values, ", "));
  }
  page.addHeading("Methods");
  page.addParagraph(opening + (opening.ends_with('.') ? "" : ".") + sourcesOfDefinitions(active));
  if (active.empty()) return;
  page.addParagraph("This recipe repeats the steps:");
  page.addListing(linesOf(active));
}

std::string reportOf(const ExecutionContext& context, const State& result, const Subject& subject,
                     const OutputOptions& options, const Provenance& provenance) {
  const bool isAnonymous = provenance.study.anonymous;
  const State state = stateToExport(result.focusedOn(options.measuredImage), provenance);
  const Extras extras = extrasFor(options.columns);
  Rows labels;
  Rows components;
  measureLabels(
      context, state, [&](const LabelStatistics& row) { labels.push_back(row); }, extras);
  measureComponents(
      context, state, options.touchByCorners ? Connectivity::Corners : Connectivity::Faces,
      [&](const LabelStatistics& row) { components.push_back(row); }, extras);
  std::vector<Series> legend;
  for (const LabelStatistics& label : std::span(labels).first(std::min(labels.size(), kMostSeries)))
    legend.push_back(
        {nameOf(label.label, state.labelStyles), colourOf(label.label, state.labelStyles)});

  Page page(isAnonymous || subject.title.empty() ? "Analysis report"
                                                 : "Analysis of " + subject.title);
  page.addParagraph(describeGrid(state.labelGrid()));
  // The middle of a few objects may miss them all, so the slices then go through the first.
  const bool isFew = !components.empty() && components.size() < kMostRows;
  addSlicePictures(page, context, state,
                   isFew ? components.front().centroid : state.labelGrid().centre());
  page.addLegend(legend);
  const std::vector<const Column*> columns = columnsOfReport(state, options.columns);
  if (!labels.empty() || !state.measures.empty()) page.addHeading("Results");
  addMeasures(page, state.measures);
  if (!labels.empty()) {
    if (!state.otherImages.empty())
      page.addParagraph(
          fmt::format("The intensities below are those of the image {}.", state.focus));
    addLabels(page, state, labels, columns);
    addDistributions(page, context, state, legend, labels);
  }
  if (components.size() > std::min(labels.size(), kMostRows))
    addComponents(page, state, components, columns, options.touchByCorners);
  addMethods(
      page,
      fmt::format(
          "A scan of {} was analysed with Voxelsmith " VOXELSMITH_VERSION "{}.",
          describeGrid(state.source->grid),
          allImportedLabels(*state.source).layers.empty() ? "" : ", starting from imported labels"),
      subject.steps, state.labelStyles, state.choices);
  if (!subject.notices.empty()) page.addHeading("Notices");
  for (const std::string& notice : subject.notices)
    page.addParagraph(isAnonymous ? withoutFileNames(notice) : notice);
  return page.html();
}

}  // namespace vxs::report
