#include "app/batch/results_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "volume/analysis/tables.hpp"
#include "volume/core/text.hpp"
#include "volume/io/common/reader.hpp"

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

std::vector<MeasureCells> measuresOf(const Steps& steps) {
  std::vector<MeasureCells> measures;
  for (const Step& step : activeSteps(steps)) {
    if (step.operation().name != "measure") continue;
    const std::string unnamed = fmt::format("measure{}", measures.size() + 1);
    measures.push_back({step.find<std::string>("name").value_or(unnamed), {}});
  }
  return measures;
}

}  // namespace

std::string resultsTable(const std::vector<Task>& tasks, const Steps& steps, bool anonymous) {
  std::vector<std::string> names;
  const auto addNames = [&](const std::vector<MeasureCells>& measures) {
    for (const MeasureCells& measure : withDistinctNames(measures)) {
      if (std::ranges::count(names, measure.name) == 0) names.push_back(measure.name);
    }
  };
  addNames(measuresOf(steps));
  for (const Task& task : tasks) addNames(task.record.measures);

  const std::vector<std::string_view> columns = split(kMeasureColumns, ",");
  std::string text = "input,status,reason,folder";
  for (const std::string& name : names) {
    for (const std::string_view column : columns)
      text += ',' + textCell(fmt::format("{}_{}", name, column));
  }
  text += ",notices";
  for (const Task& task : tasks) {
    const Record& record = task.record;
    text += '\n' + leadingCells(task, anonymous);

    const std::vector<MeasureCells> measures = withDistinctNames(record.measures);
    for (const std::string& name : names) {
      const auto found = std::ranges::find(measures, name, &MeasureCells::name);
      text += found != measures.end() ? ',' + found->cells : std::string(columns.size(), ',');
    }
    text += ',' + noticesCell(record.notices, anonymous);
  }
  return text + '\n';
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
