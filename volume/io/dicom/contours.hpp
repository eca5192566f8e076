#pragma once

// Converts between the contours of an RT structure and the pixels of a slice.

#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "volume/core/box.hpp"

namespace vxs::dicom {

/// Consecutive pixels of one row, by their index in the slice.
struct Run {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  std::uint32_t end() const { return first + count; }
};

/// Runs in ascending order, none of which overlap.
using Runs = std::vector<Run>;

/// A closed polygon, in pixel indices.
using Polygon = std::vector<glm::dvec2>;

/// Returns the pixels of a slice of `size` whose centres lie inside an odd number of `polygons`.
Runs fillEvenOdd(std::span<const Polygon> polygons, Int3 size);

/// Traces the edges of pixels round each region and each hole, so that `fillEvenOdd` gives the runs
/// back. Regions that touch only at a corner get separate polygons.
std::vector<Polygon> traceOutlines(const Runs& runs, int width);

bool overlap(const Runs& a, const Runs& b);

}  // namespace vxs::dicom
