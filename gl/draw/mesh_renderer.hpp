#pragma once

#include <memory>

#include "gl/core/program.hpp"
#include "gl/draw/canvas.hpp"
#include "gl/scene/appearance.hpp"
#include "gl/scene/camera.hpp"

namespace vxs {
struct Mesh;
}

namespace vxs::gl {

/// Rasterises a triangle mesh without the volume. It must be used in a single OpenGL context.
class MeshRenderer {
 public:
  /// Uploads `mesh` only if it differs from the mesh of the previous call.
  void draw(const std::shared_ptr<const Mesh>& mesh, const Appearance& appearance,
            const Camera& camera, const Target& target);

 private:
  void upload(const Mesh& mesh);

  Program program_{"mesh.vert", "mesh.frag"};
  Buffer vertices_ = Buffer::create();
  Buffer indices_ = Buffer::create();
  VertexArray layout_ = VertexArray::create();
  Canvas canvas_;
  Texture depth_;
  std::weak_ptr<const Mesh> uploaded_;
  glm::dvec3 centroid_{0};
  double radius_ = 0;
};

}  // namespace vxs::gl
