#pragma once

#include <glad/gl.h>

#include <string>
#include <string_view>

// Queries of the OpenGL context that is current on the calling thread.
namespace vxs::gl {

/// Loads the OpenGL functions. Throws an `Error` unless the context offers OpenGL 4.5.
void loadFunctions(GLADloadfunc findFunction);

struct ContextInfo {
  std::string renderer;
  std::string version;
  int maxTextureSide = 0;  ///< The size limit of a 3D texture, in voxels along each axis.
  bool software = false;   ///< Whether the renderer runs on the CPU (llvmpipe).
};

ContextInfo describeContext();

/// Throws `OutOfMemory` or `Error` after an OpenGL error, with the message "could not `attempt`".
void checkErrors(std::string_view attempt);

}  // namespace vxs::gl
