#include "volume/model/scan.hpp"

#include <fmt/core.h>

#include <tuple>

namespace vxs {

std::vector<std::string> noticesOf(const Scan& scan) {
  std::vector<std::string> notices = scan.info.notices;
  if (!scan.grid.spacingKnown)
    notices.emplace_back(
        "The voxel spacing is unknown, so results are in voxels and none is in mm.");
  if (!scan.grid.oriented)
    notices.emplace_back("The orientation is unknown, so views show no anatomical letters.");
  notices.insert(notices.end(), scan.labels.notices.begin(), scan.labels.notices.end());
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
