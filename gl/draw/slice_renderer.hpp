#pragma once

#include "gl/draw/canvas.hpp"
#include "gl/draw/volume_pass.hpp"
#include "gl/scene/slice_camera.hpp"

namespace vxs::gl {

/// Multiplanar reformation (MPR): draws a plane or a thick slab through the volume, with labels
/// filled and outlined. It must be used in a single OpenGL context.
class SliceRenderer {
 public:
  /// Draws the tile that starts at `origin` into `canvas`. Label outlines are `scale` pixels wide.
  void draw(const ShownState& state, const Appearance& appearance, const SliceGeometry& geometry,
            const Canvas& canvas, float scale = 1, glm::ivec2 origin = {0, 0});

 private:
  Programs programs_;
  VolumePass pass_;
};

}  // namespace vxs::gl
