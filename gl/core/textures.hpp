#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "gl/core/handle.hpp"

// `makeTexture` allocates a texture with one mip level, undefined contents and clamp-to-edge
// wrapping. It throws `OutOfMemory` on failure.
namespace vxs::gl {

Texture makeTexture(GLenum format, glm::ivec2 size, GLint filter = GL_NEAREST);
Texture makeTexture(GLenum format, glm::ivec3 size);

}  // namespace vxs::gl
