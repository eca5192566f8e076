#pragma once

#include <QString>

#include "volume/ops/parameter.hpp"

// Converts lengths from the grid coordinates that the views and tools use. These are millimetres
// only if the spacing is known; otherwise the user and the steps get lengths in voxels.
namespace vxs::ui {

/// The size of the grid's `lengthUnit` in grid coordinates: 1 for mm, else the finest spacing.
inline double sizeOfUnit(const Grid& grid) { return grid.spacingKnown ? 1 : grid.finestSpacing(); }

/// Converts a distance in grid coordinates to a step's `Length`, in millimetres or voxels.
inline Length stepLength(double distance, const Grid& grid) {
  if (grid.spacingKnown) return {distance, LengthUnit::Millimetres};
  return {QString::number(distance / sizeOfUnit(grid), 'g', 4).toDouble(), LengthUnit::Voxels};
}

}  // namespace vxs::ui
