#pragma once

#include "gl/draw/slice_renderer.hpp"
#include "gl/marks/annotations.hpp"
#include "gl/raycast/raycaster.hpp"

namespace vxs::gl {

struct PictureOptions {
  glm::ivec2 size{1024, 1024};
  std::optional<int> passes = {};  ///< The default is enough for the lighting to converge.
  bool annotated = true;
  std::string unit = {};  ///< The unit of the values on the colour bar.
  int tileSide = 1024;    ///< Limits GPU memory use and the duration of one dispatch.
};

/// Renders pictures of any size offscreen, tile by tile, in a single OpenGL context. Each picture
/// advances `progress` by 1.
class OffscreenRenderer {
 public:
  explicit OffscreenRenderer(FrameFilterFactory makeFilter = {}, const Sampling& sampling = {})
      : raycaster_(sampling), frame_(std::move(makeFilter)) {}

  Picture renderVolume(const RenderInput& input, const PictureOptions& options, Progress& progress);
  /// Renders the slice through `cursor`.
  Picture renderSlice(const ShownState& state, const Appearance& appearance,
                      const SliceCamera& camera, const glm::dvec3& cursor,
                      const PictureOptions& options, Progress& progress);

  /// Writes one PNG into each of `files`, as the camera makes a full orbit of the volume.
  void writeTurntable(const RenderInput& input, const PictureOptions& options,
                      const std::vector<ByteSink*>& files, Progress& progress);

 private:
  /// Stitches tiles that `drawTile` renders into the canvas. Each has a halo of `margin` pixels.
  Picture assemble(const PictureOptions& options, const Appearance& appearance,
                   const Annotations& annotations, int margin,
                   const std::function<void(const Region&, double fraction)>& drawTile);

  Raycaster raycaster_;
  AccumulationBuffer frame_;
  Canvas canvas_;
  std::optional<SliceRenderer> slicer_;
  StrokeRenderer strokeRenderer_;
};

/// Throws a `UsageError` unless `path` ends in `.png`.
void checkPictureName(const Path& path);
/// The path of a turntable frame: `NAME_0001.png` and so on.
Path framePath(const Path& path, int number);
/// Creates the output file at `path`, or one numbered file for each turntable frame.
std::vector<ByteSink*> createPictureFiles(OutputFiles& files, const Path& path,
                                          std::optional<int> turntableFrames);

}  // namespace vxs::gl
