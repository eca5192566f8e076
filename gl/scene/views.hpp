#pragma once

#include <string>

#include "gl/scene/appearance.hpp"
#include "gl/scene/slice_camera.hpp"

namespace vxs::gl {

/// All that decides what the four views show of a state.
struct Views {
  Appearance appearance;
  Camera camera;
  std::array<SliceCamera, 3> slices{{{Plane::Axial}, {Plane::Coronal}, {Plane::Sagittal}}};
  glm::dvec3 cursor{0};  ///< Where the slices meet.
  bool annotated = true;
};

std::string formatViews(const Views& views);
/// What `json` leaves out stays as in `defaults`. Throws an `Error` that says what is wrong.
Views parseViews(std::string_view json, const Views& defaults);

}  // namespace vxs::gl
