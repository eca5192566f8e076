#pragma once

#include <glm/vec2.hpp>

#include "gl/draw/raycaster.hpp"
#include "gl/draw/slice_renderer.hpp"

namespace vxs::test {

/// White on black: levels from 0 to 1000 in projections and slices, and opaque from 500 in 3D.
gl::Appearance plainAppearance(gl::RenderMode mode);

gl::Picture raycast(const gl::ShownState& state, const gl::Appearance& appearance,
                    const gl::Camera& camera, glm::ivec2 size);
/// The middle slice.
gl::Picture slice(const gl::ShownState& state, const gl::Appearance& appearance, gl::Plane plane,
                  glm::ivec2 size);

/// The pixels that are not dark. Coordinates count from the top left.
struct Blob {
  int pixels = 0;
  glm::dvec2 centre{0};
  glm::ivec2 size{0};
};

Blob brightPart(const gl::Picture& picture);

// Between two pictures of one size, over red, green and blue, in levels of 255.
double rootMeanSquareError(const gl::Picture& found, const gl::Picture& expected);
int greatestError(const gl::Picture& found, const gl::Picture& expected);

}  // namespace vxs::test
