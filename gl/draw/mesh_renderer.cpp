#include "gl/draw/mesh_renderer.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include "gl/core/context.hpp"

namespace vxs::gl {
namespace {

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

MeshRenderer::MeshRenderer() {
  using kernels::ShadedVertex;
  addAttribute(layout_, 0, 3, offsetof(ShadedVertex, position));
  addAttribute(layout_, 1, 3, offsetof(ShadedVertex, normal));
  addAttribute(layout_, 2, 1, offsetof(ShadedVertex, label));
  glVertexArrayAttribIFormat(layout_.id(), 2, 1, GL_UNSIGNED_INT, offsetof(ShadedVertex, label));
}

void MeshRenderer::resize(glm::ivec2 size) {
  if (canvas_.size() == size) return;
  constexpr GLsizei kSamples = 4;  // every OpenGL 4.5 has this many
  glNamedRenderbufferStorageMultisample(colours_.id(), kSamples, GL_RGBA8, size.x, size.y);
  glNamedRenderbufferStorageMultisample(depths_.id(), kSamples, GL_DEPTH_COMPONENT32F, size.x,
                                        size.y);
  glNamedFramebufferRenderbuffer(samples_.id(), GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                 colours_.id());
  glNamedFramebufferRenderbuffer(samples_.id(), GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depths_.id());
  checkErrors("show the mesh");
  canvas_.resize(size);
}

void MeshRenderer::draw(const ShownMesh& mesh, const LabelStyles& styles,
                        const Appearance& appearance, const Camera& camera, const Target& target) {
  const glm::ivec2 size = target.size;
  resize(size);
  const glm::dmat3 axes(camera.axes.right, camera.axes.up, camera.axes.towardsViewer());
  const glm::dmat4 fromPatient = glm::translate(glm::dmat4(glm::transpose(axes)), -camera.eye());
  const glm::dmat4 toView = fromPatient * mesh.grid.indexToPatient();
  const MeshReport& box = mesh.report;
  const double depth = -(fromPatient * glm::dvec4((box.low + box.high) / 2.0, 1)).z;
  program_.set("toView", toView);
  program_.set("normalToView", glm::dmat4(glm::transpose(glm::inverse(glm::dmat3(toView))) *
                                          mesh.grid.finestSpacing()));
  program_.set("toClip",
               projectionOf(camera, size, depth, 0.51 * glm::distance(box.low, box.high)));
  setLight(program_, camera.axes, axes, appearance.gloss);
  palette_.bind(styles, appearance.labelAppearances);

  const auto [below, above] = backgroundOf(appearance);
  const glm::vec3 background((below + above) / 2.0);
  glBindFramebuffer(GL_FRAMEBUFFER, samples_.id());
  glViewport(0, 0, size.x, size.y);
  glClearColor(background.r, background.g, background.b, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  glFrontFace(glm::determinant(toView) > 0 ? GL_CCW : GL_CW);
  program_.use();
  glBindVertexArray(layout_.id());
  for (const auto& [vertices, triangles, corners] : mesh.parts) {
    glVertexArrayVertexBuffer(layout_.id(), 0, vertices.id(), 0, sizeof(kernels::ShadedVertex));
    glVertexArrayElementBuffer(layout_.id(), triangles.id());
    glDrawElements(GL_TRIANGLES, corners, GL_UNSIGNED_INT, nullptr);
  }
  glBindVertexArray(0);
  glFrontFace(GL_CCW);
  glDisable(GL_DEPTH_TEST);
  glBlitNamedFramebuffer(samples_.id(), canvas_.target().framebuffer, 0, 0, size.x, size.y, 0, 0,
                         size.x, size.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  canvas_.copyTo(target);
}

}  // namespace vxs::gl
