#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace vxs {

/// A 16-bit voxel: a grey level, or a label.
using Level = std::uint16_t;
inline constexpr int kMaxLevel = 65535;

/// What the voxels of a volume are. `Uint16` holds labels, or grey levels that a `ValueScale` maps
/// to real values. `Float32` holds the real values, and NaN or an infinity where one is missing.
enum class VoxelType { Uint16, Float32 };

constexpr std::size_t bytesOf(VoxelType type) {
  return type == VoxelType::Float32 ? sizeof(float) : sizeof(Level);
}

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <typename Visit>
auto withVoxelType(VoxelType type, const Visit& visit) {
  return type == VoxelType::Float32 ? visit(float{}) : visit(Level{});
}

/// Grey levels from `low` to `high`, both included. Empty when `low > high`.
struct LevelRange {
  int low = 0;
  int high = -1;

  constexpr bool empty() const { return low > high; }
  friend constexpr bool operator==(const LevelRange&, const LevelRange&) = default;
};

inline constexpr LevelRange kAllLevels{0, kMaxLevel};

constexpr LevelRange intersection(LevelRange a, LevelRange b) {
  return {a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
}

/// Identifies the missing voxels of a volume, such as those outside a CT's field of view. They are
/// stored as grey levels that lie below all valid ones, or above all valid ones.
struct Padding {
  LevelRange levels;  ///< The grey levels that stand for a missing voxel.
  LevelRange valid;   ///< A range that contains the grey levels of all other voxels.

  /// The padding's grey level that lies farthest from the valid ones.
  constexpr int outerLevel() const { return levels.low < valid.low ? levels.low : levels.high; }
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
  ValueRange values(LevelRange levels) const { return {value(levels.low), value(levels.high)}; }
  bool givesWholeValues() const { return isWhole(step) && isWhole(offset); }
  friend bool operator==(const ValueScale&, const ValueScale&) = default;
};

/// A scale on which the grey levels from `kFirstQuantisedLevel` upward cover `range`. Its step is a
/// power of two, so zero is exactly a level, as is every whole number if the range allows.
inline constexpr int kFirstQuantisedLevel = 2;
inline ValueScale quantisationOf(const ValueRange& range) {
  constexpr double kFloatPrecision = 0x1p-24;
  const double least = std::max(range.width() / (kMaxLevel - kFirstQuantisedLevel - 1),
                                kFloatPrecision * std::max(-range.low, range.high));
  const double step = least > 0 ? std::exp2(std::ceil(std::log2(least))) : 1;
  return {step, (std::floor(range.low / step) - kFirstQuantisedLevel) * step};
}

/// What a volume holds, which decides the format of its texture.
enum class Role { Intensities, Labels };

}  // namespace vxs
