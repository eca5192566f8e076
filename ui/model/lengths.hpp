#pragma once

#include <QString>

#include "volume/ops/parameter.hpp"

// The views and the tools work in a grid's coordinates. Those are millimetres only if its spacing
// is known; otherwise the user and the steps must be given voxels.
namespace vxs::ui {

/// How long the grid's `lengthUnit` is in its coordinates. A voxel is the finest spacing.
inline double sizeOfUnit(const Grid& grid) { return grid.spacingKnown ? 1 : grid.finestSpacing(); }

/// A distance in the grid's coordinates, as a step on that grid takes it.
inline Length stepLength(double distance, const Grid& grid) {
  if (grid.spacingKnown) return {distance, LengthUnit::Millimetres};
  return {QString::number(distance / sizeOfUnit(grid), 'g', 4).toDouble(), LengthUnit::Voxels};
}

}  // namespace vxs::ui
