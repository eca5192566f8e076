#include "app/batch/cohort.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "app/common/report.hpp"
#include "volume/core/text.hpp"

namespace vxs::app::batch {
namespace {

using Row = std::vector<std::string>;

/// Parses CSV. Cells are trimmed, and empty lines are left out.
std::vector<Row> rowsOf(std::string_view text, char separator) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  const auto addCell = [](void* cell, std::size_t length, void* rows) {
    static_cast<std::vector<Row>*>(rows)->back().emplace_back(
        std::string_view(static_cast<const char*>(cell), length));
  };
  const auto endRow = [](int /*ending*/, void* rows) {
    static_cast<std::vector<Row>*>(rows)->emplace_back();
  };
  std::vector<Row> rows(1);
  if (csv_parse(&parser, text.data(), text.size(), addCell, endRow, &rows) != text.size())
    throw std::bad_alloc();
  csv_fini(&parser, addCell, endRow, &rows);
  return rows;
}

/// The images that the request reads and that none of its steps has made before.
std::set<std::string> imagesNeededBy(const Request& request) {
  std::set<std::string> needed{kScanName, kLabelsColumn};
  std::set<std::string> made;
  const auto need = [&](const std::string& name) {
    if (!made.contains(name)) needed.insert(name);
  };
  for (const ImageInput& image : request.images) need(image.name);
  for (const Step& step : activeSteps(request.steps)) {
    std::ranges::for_each(step.inputs(), need);
    made.insert(step.output());
  }
  need(request.outputs.measuredImage);
  for (const auto& [name, path] : request.outputs.saved) need(name);
  return needed;
}

/// Spells each heading as the request does, and clears those that it does not use.
std::vector<std::string> columnsOf(std::vector<std::string> headings, const Request& request) {
  const std::set<std::string> needed = imagesNeededBy(request);
  std::vector<std::string> unused;
  for (std::set<std::string> seen; std::string & heading : headings) {
    const auto found = needed.contains(heading)
                           ? needed.find(heading)
                           : std::ranges::find(needed, lowerCase(heading), lowerCase);
    if (found == needed.end() && !heading.empty()) unused.push_back(printable(heading));
    heading = found != needed.end() ? *found : "";
    if (!heading.empty() && !seen.insert(heading).second)
      throw UsageError(
          fmt::format("{}: it has the column {} twice", displayName(request.batch.list), heading));
  }
  if (!unused.empty())
    printNotice(fmt::format("No step or output uses these columns of {}: {}.",
                            displayName(request.batch.list), fmt::join(unused, ", ")));
  return headings;
}

// The header may follow a title. A single column is a header only at the top, as a list of paths
// may well hold one named `scan`.
std::optional<std::size_t> findHeaderRow(std::string_view text, char separator) {
  const std::vector<Row> rows = rowsOf(lowerCase(text), separator);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (std::ranges::count(rows[row], kScanName) > 0 && (row == 0 || rows[row].size() > 1))
      return row;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<Case>> parseCohort(std::string_view text, const Request& request) {
  if (text.starts_with("sep="))
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));  // Excel's hint
  // Spreadsheets separate cells with semicolons where the comma is the decimal mark.
  constexpr std::string_view kSeparators = ",;\t";
  const auto* const separator = std::ranges::find_if(
      kSeparators, [&](char letter) { return findHeaderRow(text, letter).has_value(); });
  if (separator == kSeparators.end()) return std::nullopt;
  const std::vector<Row> rows = rowsOf(text, *separator);
  const std::size_t header = findHeaderRow(text, *separator).value();
  if (header > 0)
    printNotice(fmt::format("The header of {} is in row {}. The rows above it are left out.",
                            displayName(request.batch.list), header + 1));
  const Row columns = columnsOf(rows[header], request);
  const auto scanColumn =
      static_cast<std::size_t>(std::ranges::find(columns, kScanName) - columns.begin());

  std::vector<Case> cases;
  for (std::size_t row = header + 1; row < rows.size(); ++row) {
    const Row& cells = rows[row];
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    // An identifier such as #1 in front of a scan is no comment.
    if (cells.front().starts_with('#') && (scanColumn == 0 || scanColumn >= cells.size())) continue;
    const auto reject = [&](std::string_view why) {
      throw UsageError(
          fmt::format("{}, row {}: {}", displayName(request.batch.list), row + 1, why));
    };
    Companions files;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i >= columns.size() && !cells[i].empty())
        reject("it has more cells than the header; put a path with a comma in double quotes");
      if (!cells[i].empty() && !columns[i].empty()) files[columns[i]] = cells[i];
    }
    const auto scan = files.extract(kScanName);
    if (!scan) reject("its scan is empty");
    cases.push_back({scan.mapped(), std::move(files)});
  }
  return cases;
}

Request requestFor(Request request, const Path& scan, const Companions& companions) {
  request.input = scan;
  for (const auto& [name, path] : companions) {
    if (name == kLabelsColumn) {
      request.inputOptions.labels.push_back(path);
    } else if (const auto given = std::ranges::find(request.images, name, &ImageInput::name);
               given != request.images.end()) {
      given->path = path;
    } else {
      request.images.push_back({name, path, {.fillGaps = request.inputOptions.fillGaps}});
    }
  }
  for (const ImageInput& image : request.images) {
    if (image.path.empty())
      throw UsageError(fmt::format("no file is given for the image {}", image.name));
  }
  return request;
}

}  // namespace vxs::app::batch
