#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "volume/model/values.hpp"

namespace vxs::gl {

/// Colour and opacity for each real value: linear between points, and constant beyond the ends.
/// Regions make it a 2D transfer function, over value and gradient magnitude.
struct TransferFunction {
  struct Point {
    double value = 0;
    glm::dvec3 colour{1};  ///< The colour in sRGB, from 0 to 1.
    double opacity = 0;    ///< The fraction of light that a layer `layerMm` thick absorbs.

    friend bool operator==(const Point&, const Point&) = default;
  };

  /// A rectangle of the 2D histogram, in which its colour and opacity replace those of the points.
  struct Region {
    ValueRange values;
    ValueRange gradients;  ///< The gradient magnitudes, in values per millimetre.
    glm::dvec3 colour{1};
    double opacity = 0;

    friend bool operator==(const Region&, const Region&) = default;
  };
  static constexpr std::size_t kMaxRegions = 16;

  std::vector<Point> points;  ///< There are at least two, in strictly ascending order of value.
  double layerMm = 1;
  std::vector<Region> regions = {};  ///< Later ones cover earlier ones.

  /// The function that shows nothing.
  static TransferFunction transparent() { return {{{.value = 0}, {.value = 1}}}; }

  ValueRange range() const { return {points.front().value, points.back().value}; }
  Point at(double value) const;
  /// The values that are not transparent, in ascending order. The outermost ends may be infinite.
  std::vector<ValueRange> visibleRanges() const;
  /// The first point at which the opacity reaches half its maximum: the apparent surface.
  Point surface() const;
  /// The function rescaled linearly so that its points span `values`.
  TransferFunction stretchedTo(const ValueRange& values) const;

  friend bool operator==(const TransferFunction&, const TransferFunction&) = default;
};

/// Sorts the ranges, and merges those that overlap.
std::vector<ValueRange> unionOf(std::vector<ValueRange> ranges);

}  // namespace vxs::gl
