#include "volume/model/scan.hpp"

#include <fmt/core.h>

#include <tuple>

namespace vxs {

bool isImageName(std::string_view name) {
  const auto isLetter = [](char letter) {
    return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  };
  return !name.empty() && isLetter(name.front()) && std::ranges::all_of(name, [&](char letter) {
    return isLetter(letter) || (letter >= '0' && letter <= '9');
  });
}

ImportedLabels allImportedLabels(const Scan& scan) {
  ImportedLabels all{scan.labels.layers, scan.labels.styles, {}};
  for (const auto& [name, image] : scan.images) {
    const ImportedLabels& own = image.scan->labels;
    all.layers.insert(all.layers.end(), own.layers.begin(), own.layers.end());
    all.styles.insert(own.styles.begin(), own.styles.end());
  }
  return all;
}

bool mayBePatient(const Scan& scan) {
  constexpr double kSmallestFieldMm = 50;
  const Grid grid = scan.wholeGrid();
  return grid.oriented || !scan.info.modality.empty() || scan.info.unit == "HU" ||
         (grid.spacingKnown && largestOf(grid.extent()) >= kSmallestFieldMm);
}

std::vector<std::string> noticesOf(const Scan& scan, bool needsOrientation) {
  std::vector<std::string> notices = scan.info.notices;
  if (!scan.grid.spacingKnown)
    notices.emplace_back(
        "The voxel spacing is unknown, so results are in voxels and none is in mm.");
  if (!scan.grid.oriented && needsOrientation)
    notices.emplace_back("The orientation is unknown, so views show no anatomical letters.");
  notices.insert(notices.end(), scan.labels.notices.begin(), scan.labels.notices.end());
  for (const auto& [name, image] : scan.images) {
    for (const auto* own : {&image.scan->info.notices, &image.scan->labels.notices}) {
      for (const std::string& notice : *own) notices.push_back(fmt::format("{}: {}", name, notice));
    }
  }
  return notices;
}

void setGeometry(Scan& scan, const std::optional<glm::dvec3>& spacing,
                 const std::optional<glm::dmat3>& direction) {
  if (!spacing && !direction) return;
  if (!scan.gridInFile) scan.gridInFile = scan.grid;
  Grid grid = scan.wholeGrid();
  if (spacing) std::tie(grid.spacing, grid.spacingKnown) = std::pair(*spacing, true);
  if (direction) std::tie(grid.direction, grid.oriented) = std::pair(*direction, true);
  // The new geometry moves the voxels, so they are no longer in an atlas's space.
  if (direction || grid.space != CoordinateSpace::Unknown) grid.space = CoordinateSpace::Scanner;
  scan.grid = scan.roi ? scan.roi->gridIn(grid) : grid;
}

}  // namespace vxs
