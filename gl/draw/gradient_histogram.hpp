#pragma once

#include "gl/draw/volume_pass.hpp"

namespace vxs::gl {

/// The joint histogram of a scan's values and gradient magnitudes, over which a 2D transfer
/// function is edited. Rows are evenly spaced in the square root of the magnitude.
struct GradientHistogram {
  static constexpr glm::ivec2 kBins{128, 64};

  ValueRange values;
  double mostGradient = 1;            ///< In values per millimetre.
  std::vector<std::uint32_t> counts;  ///< Row by row, from the least magnitude up.
};

/// Counts the scan's voxels within `values`, or an even sample of about two million of them. The
/// magnitudes reach half the width of `values` per voxel.
GradientHistogram gradientHistogramOf(const ShownState& state, const ValueRange& values);

}  // namespace vxs::gl
