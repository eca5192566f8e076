#include "gl/core/textures.hpp"

#include <fmt/core.h>

#include "gl/core/context.hpp"

namespace vxs::gl {

Texture textureWithoutStorage(int target, GLint filter) {
  auto texture = Texture::create(target);
  for (const GLenum which : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTextureParameteri(texture.id(), which, filter);
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
    glTextureParameteri(texture.id(), axis, GL_CLAMP_TO_EDGE);
  return texture;
}

Texture makeTexture(GLenum format, glm::ivec2 size, GLint filter) {
  Texture texture = textureWithoutStorage(GL_TEXTURE_2D, filter);
  glTextureStorage2D(texture.id(), 1, format, size.x, size.y);
  checkErrors(fmt::format("make a picture of {}x{} pixels", size.x, size.y));
  return texture;
}

Texture makeTexture(GLenum format, glm::ivec3 size) {
  Texture texture = textureWithoutStorage(GL_TEXTURE_3D, GL_NEAREST);
  glTextureStorage3D(texture.id(), 1, format, size.x, size.y, size.z);
  checkErrors(fmt::format("make a table of {}x{}x{} entries", size.x, size.y, size.z));
  return texture;
}

}  // namespace vxs::gl
