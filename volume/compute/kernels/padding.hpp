#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/bit_mask.hpp"

// Kernels for volumes with missing voxels, whose grey levels lie outside the range `valid`.
namespace vxs::kernels {

/// Gives each missing voxel the grey level of the nearest valid voxel along `axis`, or `otherwise`
/// if there is none within `radius`. Runs once per voxel.
struct ExtendValidVoxels {
  LevelRange valid;
  int axis = 0;
  int radius = 0;
  Level otherwise = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    Level level = v.values[at];
    for (int step = 1; step <= radius && !inRange(level, valid); ++step) {
      level = v.values.nearest(at - alongAxis(axis, step));
      if (!inRange(level, valid)) level = v.values.nearest(at + alongAxis(axis, step));
    }
    v.out.write(at, inRange(level, valid) ? level : otherwise);
  }
};

/// Copies the `labels` operand, but writes `missing` where the `values` operand is missing. Copied
/// grey levels are raised by `shift` and clamped to `limits`. Runs once per voxel.
struct CopyWhereValid {
  LevelRange valid;
  Level missing = 0;
  int shift = 0;
  LevelRange limits = {0, kMaxLevel};

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto level =
        static_cast<Level>(std::clamp(v.labels[at] + shift, limits.low, limits.high));
    v.out.write(at, inRange(v.values[at], valid) ? level : missing);
  }
};

/// Adds to `mask` the voxels from each end of a line up to and including the first valid voxel.
/// Runs once per line.
struct MarkEdgeOfField {
  LevelRange valid;
  Lines lines;
  MaskView mask;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    for (int end = 0; end < 2; ++end) {
      for (int i = 0; i < lines.length(); ++i) {
        const Int3 at = lines.voxel(item, end == 0 ? i : lines.length() - 1 - i);
        atomicSetBits(mask.words[wordOf(at)], 1U << (at.x % kWordBits));
        if (inRange(v.values[at], valid)) break;
      }
    }
  }
};

}  // namespace vxs::kernels
