#include "gl/draw/mesh_renderer.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "gl/core/context.hpp"
#include "gl/core/textures.hpp"
#include "gl/draw/volume_pass.hpp"
#include "volume/analysis/mesh/mesh.hpp"

namespace vxs::gl {
namespace {

struct Vertex {
  glm::vec3 position;
  glm::vec3 normal;
};

/// The projection matrix for an eye at the origin and a bounding sphere of `radius` at `depth`.
glm::dmat4 projectionOf(const Camera& camera, glm::ivec2 size, double depth, double radius) {
  const glm::dvec2 half = glm::dvec2(size) * (camera.mmPerPixel(size) / 2);
  if (camera.projection == Projection::Parallel)
    return glm::ortho(-half.x, half.x, -half.y, half.y, depth - radius, depth + radius);
  const double nearest = std::max(depth - radius, radius / 1000);
  const glm::dvec2 side = half * (nearest / camera.distance());
  return glm::frustum(-side.x, side.x, -side.y, side.y, nearest,
                      std::max(depth + radius, 2 * nearest));
}

}  // namespace

void MeshRenderer::draw(const std::shared_ptr<const Mesh>& mesh, const Appearance& appearance,
                        const Camera& camera, const Target& target) {
  if (uploaded_.lock() != mesh) upload(*mesh);
  uploaded_ = mesh;
  if (canvas_.size() != target.size) {
    depth_ = makeTexture(GL_DEPTH_COMPONENT32F, target.size);
    canvas_.resize(target.size);
    glNamedFramebufferTexture(canvas_.target().framebuffer, GL_DEPTH_ATTACHMENT, depth_.id(), 0);
  }
  const glm::dmat3 axes(camera.axes.right, camera.axes.up, camera.axes.towardsViewer());
  const glm::dmat4 toView =
      glm::translate(glm::dmat4(glm::transpose(axes)), centroid_ - camera.eye());
  program_.set("toView", toView);
  program_.set("toClip", projectionOf(camera, target.size, -toView[3].z, radius_));
  program_.set("colour", glm::dvec3(0.86, 0.85, 0.82));
  setLight(program_, camera.axes, axes, appearance.gloss);

  const auto [below, above] = backgroundOf(appearance);
  const glm::vec3 background((below + above) / 2.0);
  glBindFramebuffer(GL_FRAMEBUFFER, canvas_.target().framebuffer);
  glViewport(0, 0, target.size.x, target.size.y);
  glClearColor(background.r, background.g, background.b, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  program_.use();
  glBindVertexArray(layout_.id());
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(3 * mesh->triangles.size()), GL_UNSIGNED_INT,
                 nullptr);
  glBindVertexArray(0);
  glDisable(GL_DEPTH_TEST);
  canvas_.copyTo(target);
}

void MeshRenderer::upload(const Mesh& mesh) {
  glm::dvec3 sum(0);
  for (const glm::dvec3& vertex : mesh.vertices) sum += vertex;
  centroid_ = sum / std::max(static_cast<double>(mesh.vertices.size()), 1.0);
  radius_ = kFinestSpacingMm;
  std::vector<Vertex> vertices;
  vertices.reserve(mesh.vertices.size());
  for (const glm::dvec3& vertex : mesh.vertices) {
    vertices.push_back({vertex - centroid_, glm::vec3(0)});
    radius_ = std::max(radius_, 1.01 * glm::distance(vertex, centroid_));
  }
  for (const auto& [a, b, c] : mesh.triangles) {
    const glm::vec3 normal =
        glm::cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
    for (const std::uint32_t corner : {a, b, c}) vertices[corner].normal += normal;
  }
  for (Vertex& vertex : vertices) vertex.normal /= std::max(glm::length(vertex.normal), 1e-30F);

  fillBuffer(vertices_, vertices, GL_STATIC_DRAW);
  fillBuffer(indices_, mesh.triangles, GL_STATIC_DRAW);
  checkErrors("show the mesh");
  glVertexArrayVertexBuffer(layout_.id(), 0, vertices_.id(), 0, sizeof(Vertex));
  glVertexArrayElementBuffer(layout_.id(), indices_.id());
  addAttribute(layout_, 0, 3, offsetof(Vertex, position));
  addAttribute(layout_, 1, 3, offsetof(Vertex, normal));
}

}  // namespace vxs::gl
