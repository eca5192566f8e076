#pragma once

#include "gl/scene/colour_map.hpp"
#include "volume/io/files/input_file.hpp"

namespace vxs::gl {

/// The built-in environments.
inline constexpr Names<5> kStudioNames{"studio", "daylight", "rim", "overcast", "uniform"};

/// The light that arrives from each direction, as an equal-area cylindrical map: rows are evenly
/// spaced in the sine of the elevation, from straight down to straight up. The middle of the map
/// lies behind the volume, as the camera sees it. The mean luminance is 1.
struct Environment {
  static constexpr int kRows = 128;
  static constexpr int kColumns = 2 * kRows;

  std::vector<glm::dvec3> texels;  ///< Linear sRGB.
};

double luminanceOf(const glm::dvec3& light);

bool isStudio(const Path& name);
/// A built-in studio by its name, or else the equirectangular panorama in a Radiance (`.hdr`) or
/// OpenEXR (`.exr`) file. Throws an `Error` that says what is wrong.
Environment findEnvironment(const Path& nameOrFile);

}  // namespace vxs::gl
