#pragma once

#include <map>

#include "volume/core/grid.hpp"
#include "volume/io/dicom/contours.hpp"

namespace vxs::dicom {

/// A closed planar contour, in LPS millimetres.
using Contour = std::vector<glm::dvec3>;

/// The scan on which structures are rasterised.
struct RasterTarget {
  Grid grid;
  std::vector<glm::dvec3> sourceSlices;  ///< The positions of its DICOM images, if it has any.
  /// Whether the contours were drawn on this very scan, so that a slice without any is empty.
  bool isDrawnOn = false;
};

struct StructureRaster {
  /// The target's grid, with its axes in another order if need be. For contours that are parallel
  /// to no face of the scan, it is a grid of their own.
  Grid grid;
  std::map<int, Runs> slices;
  bool liesOnSlices = false;  ///< Whether each contour within the scan lies in one of its slices.
  bool isExtended = false;    ///< Whether each contour covers the slices nearest to it.
  std::size_t contoursOutside = 0;
};

/// Finds the voxels whose centres lie inside an odd number of their slice's contours. Throws an
/// `Error` unless the contours are flat and parallel.
StructureRaster rasterise(const std::vector<Contour>& contours, const RasterTarget& target);

}  // namespace vxs::dicom
