#pragma once

#include <cstdint>

#include "volume/core/host_device.hpp"
#include "volume/model/values.hpp"

// Per-voxel arithmetic that the CPU and CUDA engines share.
namespace vxs {

/// The nearest grey level to a weighted mean of levels, ties to even. Adding 2^23 leaves the
/// rounded value in the low bits of a float, which on a GPU is four times as fast as a conversion.
VXS_HOST_DEVICE Level roundToLevel(float mean) {
  const float shifted = mean + 8388608.F;
#ifdef __CUDA_ARCH__
  return static_cast<Level>(__float_as_uint(shifted));
#else
  return static_cast<Level>(__builtin_bit_cast(std::uint32_t, shifted));
#endif
}

/// A view of a set of labels, one bit per label. If `bits` is null, every label passes, even 0.
struct LabelFilter {
  static constexpr int kWords = (kMaxLevel + 1) / 32;

  const std::uint32_t* bits = nullptr;

  VXS_HOST_DEVICE bool passes(Level label) const {
    return bits == nullptr || (bits[label / 32] >> (label % 32) & 1U) != 0;
  }
};

/// A label to assign, and the rule for voxels that already have another label.
struct LabelAssignment {
  Level label = 1;
  bool overwrite = true;  ///< Whether voxels with another label may be relabelled.

  /// Returns the new label of a voxel that had `old`. The selection replaces the label's earlier
  /// extent, so a voxel that had `label` and is not `selected` becomes 0.
  VXS_HOST_DEVICE Level apply(Level old, bool selected) const {
    const Level kept = old == label ? Level{0} : old;
    return selected && (overwrite || kept == 0) ? label : kept;
  }
};

VXS_HOST_DEVICE bool inRange(Level level, LevelRange range) {
  return level >= range.low && level <= range.high;
}

}  // namespace vxs
