#pragma once

#include <cmath>
#include <cstdint>

namespace vxs {

/// What a voxel stores: a 16-bit grey level, or a label.
using Level = std::uint16_t;
inline constexpr int kMaxLevel = 65535;

/// Grey levels from `low` to `high`, both included. Empty when `low > high`.
struct LevelRange {
  int low = 0;
  int high = -1;

  constexpr bool empty() const { return low > high; }
  friend constexpr bool operator==(const LevelRange&, const LevelRange&) = default;
};

/// Real values (HU, Bq/ml) from `low` to `high`, both included.
struct ValueRange {
  double low = 0;
  double high = 0;

  static ValueRange about(double middle, double width) {
    return {middle - width / 2, middle + width / 2};
  }

  double width() const { return high - low; }
  double middle() const { return (low + high) / 2; }
  friend bool operator==(const ValueRange&, const ValueRange&) = default;
};

inline bool isWhole(double value) { return std::floor(value) == value; }

/// The linear map from stored numbers to real values. A volume's `step` is positive.
struct ValueScale {
  double step = 1;
  double offset = 0;

  double value(double level) const { return level * step + offset; }
  double level(double value) const { return (value - offset) / step; }
  bool givesWholeValues() const { return isWhole(step) && isWhole(offset); }
  friend bool operator==(const ValueScale&, const ValueScale&) = default;
};

/// What a volume holds, which decides the format of its texture.
enum class Role { Intensities, Labels };

}  // namespace vxs
