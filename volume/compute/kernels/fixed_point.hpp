#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

namespace vxs::kernels {

/// Reads voxels as integers, whose sums do not depend on their order. Floats become fixed-point
/// numbers of 30 bits, so that a path along three sides of the largest volume still costs under
/// 2^47.
struct FixedPoint {
  static constexpr float kLimit = 1 << 29;
  float factor = 1;   ///< A power of two, so that multiplying by it is exact.
  float missing = 0;  ///< The value that stands for NaN.

  /// Leaves room for outliers of four times the magnitude of `bulk`, beyond which they saturate.
  static FixedPoint covering(const ValueRange& bulk) {
    const double magnitude = std::max({-bulk.low, bulk.high, 1e-29});
    return {std::ldexp(1.F, std::ilogb(kLimit / 4 / magnitude)), static_cast<float>(bulk.low)};
  }

  VXS_HOST_DEVICE int operator()(const VoxelView& values, Int3 at) const {
    if (!values.isFloat) return values[at];
    const auto value = values.read<float>(at);
    const float scaled = (isFinite(value) ? value : missing) * factor;
    return static_cast<int>(::rintf(::fminf(::fmaxf(scaled, -kLimit), kLimit)));
  }
};

}  // namespace vxs::kernels
