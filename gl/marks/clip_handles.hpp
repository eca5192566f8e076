#pragma once

#include <functional>

#include "gl/marks/strokes.hpp"
#include "gl/scene/appearance.hpp"
#include "volume/core/grid.hpp"

namespace vxs::gl {

/// Drag handles for clipping in one view: one on each face of the crop box, one on the clip plane.
class ClipHandles {
 public:
  /// Projects a patient position to view pixels; returns nothing if the view cannot show it.
  using Projector = std::function<std::optional<glm::dvec2>(const glm::dvec3&)>;

  /// `scale` is the number of device pixels per logical pixel.
  ClipHandles(const Grid& grid, const Clipping& clipping, Projector project, float scale)
      : grid_(grid), clipping_(clipping), project_(std::move(project)), scale_(scale) {}

  Strokes strokes() const;
  /// The number of the handle under `pixel`.
  std::optional<int> handleAt(glm::dvec2 pixel) const;
  /// The clipping after `handle` is dragged along its axis to the point nearest `pixel`.
  Clipping dragged(int handle, glm::dvec2 pixel) const;

 private:
  /// A handle's position on screen, and its movement in pixels per millimetre along its axis.
  struct ProjectedHandle {
    glm::dvec2 pixel;
    glm::dvec2 perMm;
  };

  /// Handles 0 to 5 are the low and the high face of the crop box on each axis.
  static constexpr int kPlaneHandle = 6;

  /// The patient position at fractions from 0 to 1 along each of the volume's axes.
  glm::dvec3 pointAt(const glm::dvec3& fractions) const;
  /// Projects a handle. Returns nothing if it is absent or its axis points almost at the viewer.
  std::optional<ProjectedHandle> projectHandle(int handle) const;

  Grid grid_;
  Clipping clipping_;
  Projector project_;
  float scale_;
};

}  // namespace vxs::gl
