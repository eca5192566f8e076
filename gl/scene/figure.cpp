#include "gl/scene/figure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"

namespace vxs::gl {
namespace {

using Cells = std::vector<std::vector<std::string_view>>;

Panel panelNamed(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  const std::string kind = lowerCase(trim(cell.substr(0, colon)));
  const auto* found = std::ranges::find(kViewKindNames, kind);
  if (found == kViewKindNames.end()) {
    std::vector<std::string> words(kViewKindNames.begin(), kViewKindNames.end());
    for (const auto& [name, grid] : kNamedLayouts) words.emplace_back(name);
    throw UsageError(fmt::format("unknown view '{}'; {}", printable(kind), suggest(kind, words)));
  }
  return {static_cast<ViewKind>(found - kViewKindNames.begin()),
          std::string(colon == std::string_view::npos ? "" : trim(cell.substr(colon + 1)))};
}

/// Takes the largest rectangle of equal cells that starts at `first`, and leaves them empty.
Panel takePanel(Cells& cells, glm::ivec2 first) {
  const std::string_view name = cells[first.y][first.x];
  Panel panel = panelNamed(name);
  panel.first = panel.end = first;
  const auto isOwn = [&](std::string_view cell) { return cell == name; };
  const auto& top = cells[first.y];
  const auto width =
      std::find_if_not(top.begin() + first.x, top.end(), isOwn) - top.begin() - first.x;
  panel.end.x += static_cast<int>(width);
  for (; panel.end.y < std::ssize(cells); ++panel.end.y) {
    const auto start = cells[panel.end.y].begin() + first.x;
    if (!std::all_of(start, start + width, isOwn)) break;
    std::fill_n(start, width, "-");
  }
  return panel;
}

}  // namespace

float Figure::annotationScale() const {
  constexpr float kPixelsAtNaturalSize = 640;
  if (dpi) return static_cast<float>(*dpi) / kLogicalDpi;
  return std::max(1.F, static_cast<float>(std::min(size.x, size.y)) / kPixelsAtNaturalSize);
}

bool FigureLayout::hasOnly(ViewKind kind) const {
  return std::ranges::count(panels, kind, &Panel::kind) == std::ssize(panels);
}

bool FigureLayout::has(ViewKind kind) const {
  return std::ranges::count(panels, kind, &Panel::kind) > 0;
}

FigureLayout parseLayout(std::string_view text) {
  constexpr std::size_t kMostCells = 12;
  for (const auto& [name, grid] : kNamedLayouts) {
    if (name == lowerCase(trim(text))) text = grid;
  }
  Cells cells;
  for (const std::string_view row : split(text, "/")) {
    cells.push_back(split(row, ","));
    if (cells.back().size() != cells.front().size())
      throw UsageError("each row needs as many cells as the first; repeat a view to widen it");
    if (std::max(cells.size(), cells.back().size()) > kMostCells)
      throw UsageError(fmt::format("a layout has at most {} rows and columns", kMostCells));
  }
  FigureLayout layout{glm::ivec2(cells.front().size(), cells.size()), {}};
  for (int y = 0; y < layout.cells.y; ++y) {
    for (int x = 0; x < layout.cells.x; ++x) {
      if (cells[y][x] != "-") layout.panels.push_back(takePanel(cells, {x, y}));
    }
  }
  if (layout.panels.empty()) throw UsageError("the layout has no view");
  return layout;
}

}  // namespace vxs::gl
