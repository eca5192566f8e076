#pragma once

#include "volume/compute/kernels/access.hpp"

namespace vxs::kernels {

/// The integer accumulators from which label statistics are computed. All zeros is the empty set,
/// so each minimum is stored flipped (`kMaxLevel` minus the value) and updated as a maximum.
struct Sums {
  static constexpr int kLowBits = 20;
  static constexpr double kAreaUnits = 1 << 20;  ///< Fixed-point units per largest voxel face.

  Count voxels;
  Count levels;
  Count squaresLow;  ///< The sum of squares is split in two, as it can exceed 64 bits.
  Count squaresHigh;
  Count area;
  Count x, y, z;
  std::uint32_t maxLevel, minLevelFlipped;
  std::uint32_t lastX, lastY, lastZ, firstXFlipped, firstYFlipped, firstZFlipped;
  std::uint32_t label;
  /// How many of the `voxels` the grey level sums leave out. Only the host sets and merges it.
  Count missing;

  /// Merges `other` into these sums, using `add(target, amount)` and `raise(target, value)` (max).
  template <typename Add, typename Raise>
  VXS_HOST_DEVICE void include(const Sums& other, const Add& add, const Raise& raise) {
    add(voxels, other.voxels);
    add(levels, other.levels);
    add(squaresLow, other.squaresLow);
    add(squaresHigh, other.squaresHigh);
    add(area, other.area);
    add(x, other.x);
    add(y, other.y);
    add(z, other.z);
    raise(maxLevel, other.maxLevel);
    raise(minLevelFlipped, other.minLevelFlipped);
    raise(lastX, other.lastX);
    raise(lastY, other.lastY);
    raise(lastZ, other.lastZ);
    raise(firstXFlipped, other.firstXFlipped);
    raise(firstYFlipped, other.firstYFlipped);
    raise(firstZFlipped, other.firstZFlipped);
    raise(label, other.label);
  }
};

}  // namespace vxs::kernels
