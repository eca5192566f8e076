#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/image.hpp"

namespace vxs::registration {

/// What some thousands of evenly spread voxels tell of an image.
struct Survey {
  ValueRange range;  ///< The real values without outliers and `fill`. It has no width if they are
                     ///< constant.
  glm::dvec3 centreOfMass{0};
  /// The stored number that stands for no data without being declared so, as in the corners of a
  /// resampled image or outside a CT's field of view. It is constant, and cuts through the
  /// contents.
  std::optional<float> fill = {};
  double coverage = 1;  ///< The share of the voxels that are neither missing nor fill.
};

Survey surveyOf(const ExecutionContext& context, const Image& image, const Box& box);

}  // namespace vxs::registration
