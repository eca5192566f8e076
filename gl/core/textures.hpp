#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "gl/core/handle.hpp"

namespace vxs::gl {

/// Creates a texture with clamp-to-edge wrapping, for the caller to allocate.
Texture textureWithoutStorage(int target, GLint filter);

// `makeTexture` also allocates one mip level with undefined contents, or throws `OutOfMemory`.
Texture makeTexture(GLenum format, glm::ivec2 size, GLint filter = GL_NEAREST);
Texture makeTexture(GLenum format, glm::ivec3 size);

}  // namespace vxs::gl
