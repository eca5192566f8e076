#pragma once

#include "gl/draw/canvas.hpp"
#include "gl/draw/volume_pass.hpp"
#include "gl/scene/curved_reformation.hpp"

namespace vxs::gl {

/// Multiplanar reformation (MPR): draws a plane or a thick slab through the volume, with labels
/// filled and outlined. It must be used in a single OpenGL context.
class SliceRenderer {
 public:
  /// Draws the tile that starts at `origin` into `canvas`. Label outlines are `scale` pixels wide.
  void draw(const ShownState& state, const Appearance& appearance, const SliceGeometry& geometry,
            const Canvas& canvas, float scale = 1, glm::ivec2 origin = {0, 0});
  /// Draws a straightened curved planar reformation (CPR) likewise.
  void draw(const ShownState& state, const Appearance& appearance,
            const StraightenedGeometry& geometry, const Canvas& canvas, float scale = 1,
            glm::ivec2 origin = {0, 0});

 private:
  /// The `Column` of slice.comp.
  struct Column {
    glm::vec4 firstPixel{0};
    glm::vec4 pixelRight{0};
    glm::vec4 pixelUp{0};
    glm::vec4 slabStride{0};
  };

  static Column columnOf(const Grid& grid, const SliceGeometry& geometry, glm::ivec2 pixel,
                         double gap);
  void run(const ShownState& state, const Appearance& appearance,
           const std::vector<Column>& columns, int samples, const Canvas& canvas, float scale);

  Buffer columns_ = Buffer::create();
  Programs programs_;
  VolumePass pass_;
};

}  // namespace vxs::gl
