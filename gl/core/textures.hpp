#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "gl/core/handle.hpp"

// Textures of one level, with undefined contents, that repeat their edge. These throw
// `OutOfMemory`.
namespace vxs::gl {

Texture makeTexture(GLenum format, glm::ivec2 size, GLint filter = GL_NEAREST);
Texture makeTexture(GLenum format, glm::ivec3 size);

}  // namespace vxs::gl
