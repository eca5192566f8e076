#pragma once

#include "gl/draw/canvas.hpp"
#include "gl/draw/volume_pass.hpp"
#include "gl/scene/slice_camera.hpp"

namespace vxs::gl {

/// Draws a plane or a slab through the volume, with labels as a fill and an outline. It belongs to
/// one context.
class SliceRenderer {
 public:
  /// `canvas` gets the part of the picture that starts at `origin`. Outlines are `scale` pixels
  /// wide.
  void draw(const Subject& subject, const Appearance& appearance, const SliceGeometry& geometry,
            const Canvas& canvas, float scale = 1, glm::ivec2 origin = {0, 0});

 private:
  Program program_{"slice.comp"};
  LabelPalette palette_;
};

}  // namespace vxs::gl
