#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "volume/io/files/input_file.hpp"

namespace vxs::gl {

/// A picture of high dynamic range in linear light, from the top row down.
struct Panorama {
  int width = 0;
  int height = 0;
  std::vector<glm::vec3> pixels;
};

/// Reads a Radiance (`.hdr`) or OpenEXR (`.exr`) file, or throws a `FileError`.
Panorama readPanorama(const Path& path);

}  // namespace vxs::gl
