#include "gl/marks/strokes.hpp"

#include <algorithm>
#include <cstddef>

namespace vxs::gl {

void addWithOutline(Strokes& strokes, const Strokes& added, float outlinePixels) {
  for (Stroke outline : added) {
    const bool isDark = std::max({outline.colour.x, outline.colour.y, outline.colour.z}) < 0.2F;
    outline.colour = {glm::vec3(isDark ? 1 : 0), 1};
    outline.width += 2 * outlinePixels;
    strokes.push_back(outline);
  }
  strokes.insert(strokes.end(), added.begin(), added.end());
}

void StrokeRenderer::draw(const Strokes& strokes, const Target& target, glm::ivec2 origin) const {
  if (strokes.empty()) return;
  fillBuffer(buffer_, strokes, GL_STREAM_DRAW);
  glVertexArrayVertexBuffer(layout_.id(), 0, buffer_.id(), 0, sizeof(Stroke));
  glVertexArrayBindingDivisor(layout_.id(), 0, 1);
  addAttribute(layout_, 0, 4, offsetof(Stroke, from));
  addAttribute(layout_, 1, 4, offsetof(Stroke, colour));
  addAttribute(layout_, 2, 1, offsetof(Stroke, width));
  addAttribute(layout_, 3, 3, offsetof(Stroke, side));
  glyphs_.bind(0);

  glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
  glViewport(0, 0, target.size.x, target.size.y);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  program_.set("pictureSize", glm::dvec2(target.size));
  program_.set("origin", glm::dvec2(origin));
  program_.use();
  glBindVertexArray(layout_.id());
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(strokes.size()));
  glBindVertexArray(0);
  glBindTextureUnit(0, 0);
  glDisable(GL_BLEND);
}

}  // namespace vxs::gl
