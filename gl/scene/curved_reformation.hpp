#pragma once

#include "gl/scene/slice_camera.hpp"
#include "volume/analysis/curve.hpp"

namespace vxs::gl {

/// The camera of a curved planar reformation (CPR) and of its cross-section.
struct CurveCamera {
  std::string curve;   ///< The name of the markup that is followed; by default the last curve.
  double degrees = 0;  ///< Turns the reformation about the curve.
  double place = 0.5;  ///< Where the cross-section lies, from 0 at the first point to 1.
  double widthMm =
      0;  ///< The width that is shown across the curve, or 0 for a third of its length.

  double widthFor(const Curve& line) const { return widthMm > 0 ? widthMm : line.length() / 3; }
  /// The plane across the curve at `place`, as it is seen when looking along the curve. Its up is
  /// the up of the straightened picture.
  SliceGeometry crossSection(const Curve& line, glm::ivec2 size) const;

  friend bool operator==(const CurveCamera&, const CurveCamera&) = default;
};

/// Where the picture of a straightened CPR lies in the patient. The curve runs from left to right
/// through the middle, and both axes have the same scale.
struct StraightenedGeometry {
  StraightenedGeometry(const Curve& line, const CurveCamera& camera, glm::ivec2 pixels);

  /// The distance along the curve at `x` pixels from the left edge. It may lie beyond the ends.
  double distanceAt(double x) const { return (x - size.x / 2.0) * mmPerPixel + curve.length() / 2; }
  double pixelAt(double distance) const {
    return (distance - curve.length() / 2) / mmPerPixel + size.x / 2.0;
  }
  /// The plane that touches the reformation along the column at `x`, centred on the curve.
  SliceGeometry tangentPlane(double x) const;

  const Curve& curve;
  double degrees;
  double widthMm;
  double mmPerPixel;
  glm::ivec2 size;
};

}  // namespace vxs::gl
