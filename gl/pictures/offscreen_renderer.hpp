#pragma once

#include <limits>
#include <variant>

#include "gl/draw/slice_renderer.hpp"
#include "gl/marks/strokes.hpp"
#include "gl/raycast/raycaster.hpp"

namespace vxs::gl {

struct PictureOptions {
  glm::ivec2 size{1024, 1024};
  std::optional<int> passes = {};  ///< The default is enough for the lighting to converge.
  Strokes marks = {};              ///< The annotations to draw over the picture.
  float scale = 1;  ///< The pixels per logical pixel, which widen the outlines of labels.
  int mostPasses = std::numeric_limits<int>::max();
  bool denoised = true;
  bool linear = false;  ///< Whether a 3D picture keeps its linear light.
  double shareOfProgress = 1;
  int tileSide = 1024;  ///< Limits GPU memory use and the duration of one dispatch.
};

/// Renders pictures of any size offscreen, tile by tile, in a single OpenGL context. Each picture
/// advances `progress` by its `shareOfProgress`.
class OffscreenRenderer {
 public:
  explicit OffscreenRenderer(FrameFilterFactory makeFilter = {}, const Sampling& sampling = {})
      : raycaster_(sampling), frame_(std::move(makeFilter)) {}

  Picture renderVolume(const RenderInput& input, const PictureOptions& options, Progress& progress);
  Picture renderSlice(const ShownState& state, const Appearance& appearance,
                      const std::variant<SliceGeometry, StraightenedGeometry>& geometry,
                      const PictureOptions& options, Progress& progress);
  /// See `Raycaster::visiblePoints`.
  std::vector<glm::dvec3> visiblePoints(const ShownState& state, const Appearance& appearance) {
    return raycaster_.visiblePoints(state, appearance);
  }

 private:
  /// Stitches tiles that `drawTile` renders into the canvas. Each has a halo of `margin` pixels.
  Picture assemble(const PictureOptions& options, const Appearance& appearance, int margin,
                   const std::function<void(const Region&, double fraction)>& drawTile);

  Raycaster raycaster_;
  AccumulationBuffer frame_;
  Canvas canvas_;
  std::optional<SliceRenderer> slicer_;
  StrokeRenderer strokeRenderer_;
};

}  // namespace vxs::gl
