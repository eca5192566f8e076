#pragma once

#include "gl/core/program.hpp"
#include "gl/draw/canvas.hpp"
#include "gl/draw/volume_pass.hpp"
#include "gl/scene/camera.hpp"

namespace vxs::gl {

/// Rasterises a mesh in its labels' colours, with multisample anti-aliasing and without the volume.
/// It must be used in a single OpenGL context.
class MeshRenderer {
 public:
  MeshRenderer();

  void draw(const ShownMesh& mesh, const LabelStyles& styles, const Appearance& appearance,
            const Camera& camera, const Target& target);

 private:
  void resize(glm::ivec2 size);

  Program program_{"mesh.vert", "mesh.frag"};
  VertexArray layout_ = VertexArray::create();
  LabelPalette palette_;
  Framebuffer samples_ = Framebuffer::create();
  Renderbuffer colours_ = Renderbuffer::create();
  Renderbuffer depths_ = Renderbuffer::create();
  Canvas canvas_;
};

}  // namespace vxs::gl
