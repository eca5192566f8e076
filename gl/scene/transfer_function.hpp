#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "volume/model/values.hpp"

namespace vxs::gl {

/// Colour and opacity for each real value: linear between points, and constant beyond the ends.
struct TransferFunction {
  struct Point {
    double value = 0;
    glm::dvec3 colour{1};  ///< The colour in sRGB, from 0 to 1.
    double opacity = 0;    ///< The fraction of light that a layer `layerMm` thick absorbs.

    friend bool operator==(const Point&, const Point&) = default;
  };

  std::vector<Point> points;  ///< There are at least two, in strictly ascending order of value.
  double layerMm = 1;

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

}  // namespace vxs::gl
