#pragma once

#include <functional>

#include "gl/marks/strokes.hpp"
#include "gl/scene/appearance.hpp"
#include "volume/core/grid.hpp"

namespace vxs::gl {

/// The crop box and the clip plane in one view, with a handle on each face and on the plane.
class CutHandles {
 public:
  /// From the patient to the view's pixels; nothing for a point that it cannot show.
  using Projector = std::function<std::optional<glm::dvec2>(const glm::dvec3&)>;

  /// `scale` is the view's pixels for each logical one.
  CutHandles(const Grid& grid, const Cuts& cuts, Projector project, float scale)
      : grid_(grid), cuts_(cuts), project_(std::move(project)), scale_(scale) {}

  Strokes strokes() const;
  /// The number of the handle under `pixel`.
  std::optional<int> handleAt(glm::dvec2 pixel) const;
  /// The cuts after a handle was dragged as near to `pixel` as its line allows.
  Cuts dragged(int handle, glm::dvec2 pixel) const;

 private:
  /// Where a handle is seen, and the pixels that it moves for a millimetre along its line.
  struct Seen {
    glm::dvec2 pixel;
    glm::dvec2 perMm;
  };

  static constexpr int kPlaneHandle =
      6;  ///< Before it come the low and the high face of each axis.

  /// From 0 to 1 along each of the volume's axes.
  glm::dvec3 pointAt(const glm::dvec3& shares) const;
  /// Nothing if it is absent, or its line runs towards the viewer.
  std::optional<Seen> seen(int handle) const;

  Grid grid_;
  Cuts cuts_;
  Projector project_;
  float scale_;
};

}  // namespace vxs::gl
