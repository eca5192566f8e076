#include "app/batch/results_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "volume/analysis/tables.hpp"
#include "volume/core/text.hpp"
#include "volume/io/common/reader.hpp"
#include "volume/pipeline/report.hpp"

namespace vxs::app::batch {
namespace {

std::vector<MeasureCells> withDistinctNames(std::vector<MeasureCells> measures) {
  std::vector<std::string> names;
  names.reserve(measures.size());
  for (const MeasureCells& measure : measures) names.push_back(printable(measure.name));
  for (std::size_t i = 0; std::string & name : distinctNames(names))
    measures[i++].name = std::move(name);
  return measures;
}

bool isOk(const Record& record) { return record.status == Record::Status::Done; }

std::string noticesCell(std::vector<std::string> notices, bool anonymous) {
  if (anonymous) std::ranges::transform(notices, notices.begin(), withoutFileNames);
  return textCell(printable(fmt::format("{}", fmt::join(notices, " "))));
}

/// Formats `input,status,reason,folder`. Anonymous rows omit the reason, which may name files.
std::string leadingCells(const Task& task, bool anonymous) {
  const Record& record = task.record;
  return fmt::format(
      "{},{},{},{}", textCell(anonymous ? record.folder : displayName(task.input)),
      isOk(record) ? "ok" : "failed",
      textCell(anonymous && !isOk(record) ? "key.csv has the reason" : record.reason),
      isOk(record) ? textCell(record.folder) : "");
}

/// One column of results, with a task's cell in it.
struct Result {
  std::string measure;
  std::string figure;
  std::string cell;

  std::string column() const { return fmt::format("{}_{}", measure, figure); }
  bool isNamed(const std::string& name) const { return name == figure || name == column(); }
};
using Results = std::vector<Result>;

Results resultsOf(const std::vector<MeasureCells>& measures) {
  Results results;
  const std::vector<std::string_view> columns = split(kMeasureColumns, ",");
  for (const MeasureCells& measure : withDistinctNames(measures)) {
    // Only the last cell, the unit, is text that may hold a comma.
    std::string_view rest = measure.cells;
    for (const std::string_view column : columns) {
      const std::string_view cell =
          column == columns.back() ? rest : rest.substr(0, rest.find(','));
      results.push_back({measure.name, std::string(column), std::string(cell)});
      rest.remove_prefix(std::min(cell.size() + 1, rest.size()));
    }
    for (const auto& [figure, cell] : measure.figures)
      results.push_back({measure.name, figure, cell});
  }
  return results;
}

Results resultsOf(const Steps& steps) {
  std::vector<MeasureCells> measures;
  for (const Step& step : activeSteps(steps)) {
    const auto& figures = step.operation().records;
    if (!figures) continue;
    measures.push_back({nameOfMeasure(step, measures.size() + 1), {}});
    for (const std::string& figure : *figures) measures.back().figures.emplace_back(figure, "");
  }
  return resultsOf(measures);
}

/// The wanted columns, with a cell for each task.
struct Sheet {
  Sheet(const std::vector<Task>& tasks, const JobSpec& spec) : columns(resultsOf(spec.steps)) {
    const auto indexOf = [&](const Result& result) {
      return static_cast<std::size_t>(std::ranges::find_if(columns,
                                                           [&](const Result& own) {
                                                             return own.measure == result.measure &&
                                                                    own.figure == result.figure;
                                                           }) -
                                      columns.begin());
    };
    for (const Task& task : tasks) {
      for (const Result& result : resultsOf(task.record.measures)) {
        if (indexOf(result) == columns.size()) columns.push_back(result);
      }
    }
    std::erase_if(columns, [&, &wanted = spec.batch.columns](const Result& own) {
      return !wanted.empty() &&
             std::ranges::none_of(wanted, std::bind_front(&Result::isNamed, &own));
    });
    for (const Task& task : tasks) {
      std::vector<std::string>& row = rows.emplace_back(columns.size());
      for (const Result& result : resultsOf(task.record.measures)) {
        if (const std::size_t index = indexOf(result); index < row.size()) row[index] = result.cell;
      }
    }
  }

  Results columns;
  std::vector<std::vector<std::string>> rows;
};

}  // namespace

void checkResultColumns(const JobSpec& spec) {
  const Results all = resultsOf(spec.steps);
  for (const std::string& name : spec.batch.columns) {
    if (std::ranges::any_of(all, [&](const Result& own) { return own.isNamed(name); })) continue;
    std::vector<std::string> known;
    for (const Result& own : all) known.insert(known.end(), {own.figure, own.column()});
    throw UsageError(fmt::format("--result-columns: no step gives '{}'; {}", printable(name),
                                 known.empty() ? "add a measuring step" : suggest(name, known)));
  }
}

std::string resultsTable(const std::vector<Task>& tasks, const JobSpec& spec) {
  const Sheet sheet(tasks, spec);
  const bool anonymous = spec.outputs.anonymize;
  std::string text = "input,status,reason,folder";
  for (const Result& column : sheet.columns) text += ',' + textCell(column.column());
  text += ",notices";
  for (std::size_t i = 0; const Task& task : tasks) {
    text += '\n' + leadingCells(task, anonymous);
    for (const std::string& cell : sheet.rows[i++]) text += ',' + cell;
    text += ',' + noticesCell(task.record.notices, anonymous);
  }
  return text + '\n';
}

std::string resultsReport(const std::vector<Task>& tasks, const JobSpec& spec) {
  const Sheet sheet(tasks, spec);
  report::Page::Row header{"Scan", "Number"};
  report::Page::Row links;
  std::vector<report::Page::Row> rows;
  for (const Task& task : tasks) {
    const Record& record = task.record;
    rows.push_back(
        {record.folder + (isOk(record) ? "" : " (failed)"), std::to_string(rows.size() + 1)});
    links.push_back(isOk(record) ? (record.folder / spec.outputs.report).string() : "");
  }
  std::vector<report::Chart> charts;
  for (std::size_t column = 0; const Result& result : sheet.columns) {
    const std::string title = fmt::format("{}: {}", result.measure, titleOfFigure(result.figure));
    report::Series dots{"", report::kChartInk};
    std::vector<double> values;
    for (const auto& cells : sheet.rows) {
      values.push_back(parseNumber(cells[column]).value_or(NAN));
      if (!std::isnan(values.back())) dots.points.emplace_back(values.size(), values.back());
    }
    ++column;
    const bool isMinor = spec.batch.columns.empty() && isAmong(result.figure, "voxels,std,min,max");
    if (dots.points.empty() || isMinor) continue;
    header.push_back(title);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row].push_back(report::shortNumber(values[row]));
    charts.push_back({report::Chart::Kind::Dots, "The scan's number", title, {dots}});
  }

  report::Page page(fmt::format("Analysis of {} scans", tasks.size()));
  page.addHeading("Results");
  page.addTable(header, rows, links);
  for (const report::Chart& chart : charts) page.addChart(chart, chart.yTitle);
  report::addMethods(
      page,
      "The scans were analysed with Voxelsmith " VOXELSMITH_VERSION
      ". Each scan's own report gives its voxel size, its thresholds and its notices.",
      spec.steps, {}, {});
  return page.html();
}

std::string keyTable(const std::vector<Record>& records) {
  std::string text = "folder,input,status,reason,notices\n";
  for (const Record& record : records) {
    text += fmt::format("{},{},{},{},{}\n", textCell(record.folder),
                        textCell(displayName(record.source)), isOk(record) ? "ok" : "failed",
                        textCell(record.reason), noticesCell(record.notices, false));
  }
  return text;
}

}  // namespace vxs::app::batch
