#include "app/batch/cohort.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/common/report.hpp"
#include "volume/core/text.hpp"

namespace vxs::app::batch {
namespace {

/// Splits a line of CSV. Between double quotes a separator is text, and a quote is doubled.
std::vector<std::string> cellsOf(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool isQuoted = false;
  for (char last = 0; const char letter : line) {
    if (letter == '"') isQuoted = !isQuoted;
    if (letter == separator && !isQuoted) {
      cells.emplace_back();
    } else if (letter != '"' || (isQuoted && last == '"')) {
      cells.back() += letter;
    }
    last = letter;
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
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

}  // namespace

std::optional<std::vector<Case>> parseCohort(std::string_view text, const Request& request) {
  const std::vector<std::string_view> lines =
      split(text, text.find('\n') == std::string_view::npos ? "\r" : "\n");
  // Spreadsheets separate cells with semicolons where the comma is the decimal mark.
  constexpr std::string_view kSeparators = ",;\t";
  const auto* const separator = std::ranges::find_if(kSeparators, [&](char letter) {
    return std::ranges::count(cellsOf(lowerCase(lines.front()), letter), kScanName) > 0;
  });
  if (separator == kSeparators.end()) return std::nullopt;
  const std::vector<std::string> columns = columnsOf(cellsOf(lines.front(), *separator), request);

  std::vector<Case> cases;
  for (std::size_t row = 1; row < lines.size(); ++row) {
    const std::vector<std::string> cells = cellsOf(lines[row], *separator);
    if (lines[row].starts_with('#') || std::ranges::all_of(cells, &std::string::empty)) continue;
    const auto reject = [&](std::string_view why) {
      throw UsageError(
          fmt::format("{}, line {}: {}", displayName(request.batch.list), row + 1, why));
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
