#pragma once

#include <glm/mat4x4.hpp>
#include <span>

namespace vxs {

enum class LandmarkModel { Rigid, Similarity, Affine };

/// The transform that takes each of `fixed` nearest to its point of `moving`, by least squares.
/// What too few points leave open stays as in the identity: one pair shifts, and points on a line
/// make the smallest turn. An affine fit stretches only within the line or plane that the points
/// span.
glm::dmat4 fitLandmarks(std::span<const glm::dvec3> fixed, std::span<const glm::dvec3> moving,
                        LandmarkModel model);

}  // namespace vxs
