#pragma once

#include <functional>

#include "gl/scene/slice_camera.hpp"
#include "volume/document/markup.hpp"

namespace vxs::gl {

/// How a view shows patient space, as far as markups need to know.
struct MarkupView {
  std::function<std::optional<glm::dvec2>(const glm::dvec3&)> pixelOf;
  ViewAxes axes;
  /// A point of the slice, and the distance from it within which markups show. A 3D view has none.
  struct Slab {
    glm::dvec3 point;
    double reach = 0;
  };
  std::optional<Slab> slab = {};
  double scale = 1;  ///< The pixels per logical pixel.

  static Slab slabOf(const glm::dvec3& point, const ViewAxes& axes, const Grid& grid,
                     double slabMm);
  static MarkupView of(const SliceGeometry& slice, const Grid& grid, double slabMm, double scale);
  static MarkupView of(const Camera& camera, glm::ivec2 size, double scale);
};

/// What a view shows of a markup, in its pixels.
struct MarkupShape {
  using Line = std::vector<glm::dvec2>;

  std::vector<Line> lines;
  std::vector<Line> faintLines;  ///< The parts of a curve that lie outside the slice.
  Line handles;
  std::optional<glm::dvec2> captionAt;
};

/// `source` is the grid whose voxels the markup's points count.
MarkupShape shapeOf(const Markup& markup, const Grid& source, const MarkupView& view);

}  // namespace vxs::gl
