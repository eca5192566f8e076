#pragma once

#include <glm/vec2.hpp>

#include "gl/draw/slice_renderer.hpp"
#include "gl/raycast/raycaster.hpp"

namespace vxs::test {

/// White on black: levels from 0 to 1000 in projections and slices, and opaque from 500 in 3D.
gl::Appearance plainAppearance(gl::RenderMode mode);

gl::Picture raycast(const gl::ShownState& state, const gl::Appearance& appearance,
                    const gl::Camera& camera, glm::ivec2 size);
/// Renders the middle slice in `plane`.
gl::Picture slice(const gl::ShownState& state, const gl::Appearance& appearance, gl::Plane plane,
                  glm::ivec2 size);

/// The count, centroid and extent of a picture's bright pixels, measured from the top left.
struct Blob {
  int pixels = 0;
  glm::dvec2 centre{0};
  glm::ivec2 size{0};
};

Blob brightPart(const gl::Picture& picture);

// Differences between two pictures of equal size, over red, green and blue, on a scale of 0 to 255.
double rootMeanSquareError(const gl::Picture& found, const gl::Picture& expected);
int maxError(const gl::Picture& found, const gl::Picture& expected);

}  // namespace vxs::test
