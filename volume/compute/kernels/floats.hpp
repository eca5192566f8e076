#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that turn floats into labels or grey levels. Each runs once per voxel.
namespace vxs::kernels {

/// Writes new labels: applies `assignment` to the voxels `within` whose floats lie in `range`.
struct ThresholdFloats {
  StoredRange range;
  LabelFilter within;
  LabelAssignment assignment;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level label = v.labels[at];
    v.out.write(at, assignment.apply(
                        label, range.contains(v.values.read<float>(at)) && within.passes(label)));
  }
};

/// Writes the upper 16 bits of each float's sort key, or 0 for a missing voxel. A histogram of
/// these has logarithmic bins, each under 1% wide, that cover all floats.
struct WriteCoarseKeys {
  static constexpr int kShift = 16;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {  // NOLINT(*-to-static)
    const auto value = v.values.read<float>(at);
    v.out.write(at, isFinite(value) ? static_cast<Level>(keyOf(value) >> kShift) : Level{0});
  }
};

/// Rounds floats to the grey levels of `scale` within `limits`. A missing voxel becomes 0.
struct Quantise {
  ValueScale scale;
  LevelRange limits;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto value = v.values.read<float>(at);
    const double level = ::floor((value - scale.offset) / scale.step + 0.5);
    v.out.write(at, isFinite(value)
                        ? static_cast<Level>(std::clamp<double>(level, limits.low, limits.high))
                        : Level{0});
  }
};

}  // namespace vxs::kernels
