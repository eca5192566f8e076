#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that map volumes of grey levels to a new volume. Each runs once per output voxel.
namespace vxs::kernels {

/// Builds the lookup table for `MapLevels` that takes each value v to `sign * v + shift`, clamped
/// to `limits`. Runs once per table entry.
struct BuildLookupTable {
  static constexpr List kEntries{kMaxLevel + 1};

  struct Change {
    double sign = 1;
    double shift = 0;
    ValueRange limits = {-HUGE_VAL, HUGE_VAL};
  };

  Level* table = nullptr;
  ValueScale from;
  ValueScale to;
  Change change;

  VXS_HOST_DEVICE Level levelOf(double value) const {
    return static_cast<Level>(
        std::clamp(::round((value - to.offset) / to.step), 0.0, double{kMaxLevel}));
  }
  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t level = List::indexOf(item);
    const double value = static_cast<double>(level) * from.step + from.offset;
    table[level] = levelOf(std::min(std::max(change.sign * value + change.shift, change.limits.low),
                                    change.limits.high));
  }
};

/// Looks each grey level up in a table. Voxels whose labels are not `kept` become `outside`.
struct MapLevels {
  const Level* table = nullptr;
  LabelFilter kept;
  Level outside = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, kept.passes(v.labels[at]) ? table[v.values[at]] : outside);
  }
};

/// Applies each slice's own linear rescale to its grey levels, and rounds.
struct RescaleSlices {
  const ValueScale* maps = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const double level =
        ::fma(static_cast<double>(v.values[at]), maps[at.z].step, maps[at.z].offset);
    v.out.write(at, static_cast<Level>(std::clamp(::round(level), 0.0, double{kMaxLevel})));
  }
};

/// The minimum or maximum of a voxel and its two neighbours at plus and minus `offset`.
struct MinMaxOfThree {
  Int3 offset;
  bool isMax = false;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto extreme = [&](Level a, Level b) { return isMax ? std::max(a, b) : std::min(a, b); };
    v.out.write(at, extreme(v.values[at],
                            extreme(v.values.nearest(at - offset), v.values.nearest(at + offset))));
  }
};

/// Subtracts the `labels` operand from the `values` operand. The result must not be negative.
struct Subtract {
  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {  // NOLINT(*-to-static)
    v.out.write(at, static_cast<Level>(v.values[at] - v.labels[at]));
  }
};

/// Writes the new labels (the `values` operand), but keeps the old one if either label is `locked`.
struct KeepLocked {
  LabelFilter locked;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level old = v.labels[at];
    const Level next = v.values[at];
    v.out.write(at, locked.passes(old) || locked.passes(next) ? old : next);
  }
};

/// The discrete Laplacian: a weighted sum of second differences, stored with `kZero` added.
struct Laplacian {
  static constexpr int kZero = kMaxLevel / 2;

  Triple<float> weights;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const int twice = 2 * v.values[at];
    const auto along = [&](Int3 axis) {
      return static_cast<float>(v.values.nearest(at - axis) + v.values.nearest(at + axis) - twice);
    };
    v.out.write(at, nearestLevel(weights.x * along({1, 0, 0}) + weights.y * along({0, 1, 0}) +
                                 weights.z * along({0, 0, 1}) + kZero));
  }
};

/// Bilateral filter: the mean of a box, weighted by Gaussians of distance and intensity difference.
struct Bilateral {
  Int3 radius;
  Triple<float> spatial;  ///< 1 / (2 sigma^2) on each axis, in voxels.
  float range = 0;        ///< 1 / (2 sigma^2) of the grey level difference.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto own = static_cast<float>(v.values[at]);
    float sum = 0;
    float weights = 0;
    for (int z = -radius.z; z <= radius.z; ++z) {
      for (int y = -radius.y; y <= radius.y; ++y) {
        const float across =
            spatial.y * static_cast<float>(y * y) + spatial.z * static_cast<float>(z * z);
        for (int x = -radius.x; x <= radius.x; ++x) {
          const float difference = static_cast<float>(v.values.nearest(at + Int3{x, y, z})) - own;
          const float weight = ::expf(-across - spatial.x * static_cast<float>(x * x) -
                                      range * difference * difference);
          sum += weight * difference;
          weights += weight;
        }
      }
    }
    v.out.write(at, nearestLevel(own + sum / weights));
  }
};

}  // namespace vxs::kernels
