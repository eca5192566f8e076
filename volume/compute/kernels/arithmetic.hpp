#pragma once

#include <cfloat>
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

/// Stored numbers from `low` to `high`, both included: grey levels, or floats. It never holds NaN.
struct StoredRange {
  float low = 0;
  float high = -1;

  static StoredRange of(LevelRange levels) {
    return {static_cast<float>(levels.low), static_cast<float>(levels.high)};
  }
  /// The same range as integers. It must have been made from grey levels.
  LevelRange levels() const { return {static_cast<int>(low), static_cast<int>(high)}; }
  VXS_HOST_DEVICE bool contains(float number) const { return number >= low && number <= high; }
  friend bool operator==(const StoredRange&, const StoredRange&) = default;
};

inline constexpr StoredRange kFiniteFloats{-FLT_MAX, FLT_MAX};

VXS_HOST_DEVICE bool isFinite(float number) { return ::fabsf(number) <= FLT_MAX; }

inline StoredRange intersection(StoredRange a, StoredRange b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

VXS_HOST_DEVICE bool inRange(Level level, LevelRange range) {
  return level >= range.low && level <= range.high;
}

}  // namespace vxs
