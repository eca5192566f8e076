#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that map volumes to a new volume. Each runs once per output voxel.
namespace vxs::kernels {

/// Takes each value v to `sign * v + shift`, clamped to `limits`.
struct ValueChange {
  double sign = 1;
  double shift = 0;
  ValueRange limits = {-HUGE_VAL, HUGE_VAL};

  VXS_HOST_DEVICE double operator()(double value) const {
    return std::min(std::max(sign * value + shift, limits.low), limits.high);
  }
};

/// Builds the lookup table with which `MapLevels` applies `change`. Runs once per table entry.
struct BuildLookupTable {
  static constexpr List kEntries{kMaxLevel + 1};

  Level* table = nullptr;
  ValueScale from;
  ValueScale to;
  ValueChange change;

  VXS_HOST_DEVICE Level levelOf(double value) const {
    return static_cast<Level>(
        std::clamp(::round((value - to.offset) / to.step), 0.0, double{kMaxLevel}));
  }
  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const std::int64_t level = List::indexOf(item);
    const double value = static_cast<double>(level) * from.step + from.offset;
    table[level] = levelOf(change(value));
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

/// Applies `change` to the real values of either type of volume, and writes floats. Voxels whose
/// labels are not `kept` become `outside`, and those that are not `valid` become `missing`.
struct ChangeValues {
  ValueScale from;
  ValueChange change;
  LabelFilter kept;
  float outside = 0;
  StoredRange valid;
  float missing = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const float number = v.values.number(at);
    const auto changed = static_cast<float>(change(number * from.step + from.offset));
    v.out.write<float>(
        at, !valid.contains(number) ? missing : (kept.passes(v.labels[at]) ? changed : outside));
  }
};

/// Applies each slice's own linear rescale to its stored numbers, and writes floats.
struct RescaleSlices {
  const ValueScale* maps = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write<float>(
        at, static_cast<float>(v.values.number(at) * maps[at.z].step + maps[at.z].offset));
  }
};

/// The minimum or maximum of a voxel and its two neighbours at plus and minus `offset`.
template <typename Voxel>
struct MinMaxOfThree {
  Int3 offset;
  bool isMax = false;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto extreme = [&](Voxel a, Voxel b) { return isMax ? std::max(a, b) : std::min(a, b); };
    v.out.write<Voxel>(
        at, extreme(v.values.read<Voxel>(at), extreme(v.values.nearest<Voxel>(at - offset),
                                                      v.values.nearest<Voxel>(at + offset))));
  }
};

/// Subtracts the `labels` operand from the `values` operand. The result must not be negative.
template <typename Voxel>
struct Subtract {
  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {  // NOLINT(*-to-static)
    v.out.write<Voxel>(at, static_cast<Voxel>(v.values.read<Voxel>(at) - v.labels.read<Voxel>(at)));
  }
};

/// The discrete Laplacian, as floats: a weighted sum of second differences.
struct Laplacian {
  Triple<float> weights;

  /// The result for a voxel, from its neighbours `before` and `after` it on each axis.
  VXS_HOST_DEVICE float of(float own, const Triple<float>& before,
                           const Triple<float>& after) const {
    return weights.x * ((before.x - own) + (after.x - own)) +
           weights.y * ((before.y - own) + (after.y - own)) +
           weights.z * ((before.z - own) + (after.z - own));
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto beside = [&](int step) {
      return Triple<float>{v.values.nearestNumber(at + Int3{step, 0, 0}),
                           v.values.nearestNumber(at + Int3{0, step, 0}),
                           v.values.nearestNumber(at + Int3{0, 0, step})};
    };
    v.out.write<float>(at, of(v.values.number(at), beside(-1), beside(1)));
  }
};

}  // namespace vxs::kernels
