#pragma once

#include <string>

#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"

namespace vxs::gl {

/// The saved settings of the 3D view and the three slice views.
struct Views {
  Appearance appearance;
  Camera camera;
  std::array<SliceCamera, 3> slices{{{Plane::Axial}, {Plane::Coronal}, {Plane::Sagittal}}};
  glm::dvec3 cursor{0};  ///< The point where the three slices intersect.
  bool annotated = true;
};

std::string formatViews(const Views& views);
/// Keys that `json` omits keep their values from `defaults`. Throws an `Error` for invalid input.
Views parseViews(std::string_view json, const Views& defaults);

}  // namespace vxs::gl
