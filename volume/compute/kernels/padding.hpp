#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/bit_mask.hpp"

// Kernels for volumes with missing voxels, whose stored numbers lie outside the range `valid`.
namespace vxs::kernels {

/// Gives each missing voxel the value of the nearest valid voxel along `axis`, or `otherwise` if
/// there is none within `radius`. Runs once per voxel.
struct ExtendValidVoxels {
  StoredRange valid;
  int axis = 0;
  int radius = 0;
  float otherwise = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    float number = v.values.number(at);
    for (int step = 1; step <= radius && !valid.contains(number); ++step) {
      number = v.values.nearestNumber(at - alongAxis(axis, step));
      if (!valid.contains(number)) number = v.values.nearestNumber(at + alongAxis(axis, step));
    }
    v.out.writeNumber(at, valid.contains(number) ? number : otherwise);
  }
};

/// Copies the `labels` operand, but writes `missing` where the `values` operand is missing. Copied
/// numbers are raised by `shift` and clamped to `limits`. Runs once per voxel.
struct CopyWhereValid {
  StoredRange valid;
  float missing = 0;
  float shift = 0;
  StoredRange limits = {-HUGE_VALF, HUGE_VALF};

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const float number = std::clamp(v.labels.number(at) + shift, limits.low, limits.high);
    v.out.writeNumber(at, valid.contains(v.values.number(at)) ? number : missing);
  }
};

/// Adds to `mask` the missing voxels at each end of a line, and their neighbours along all axes but
/// `excludedAxis`. Runs once per line.
struct MarkEdgeOfField {
  StoredRange valid;
  Lines lines;
  int excludedAxis = -1;
  MaskView mask;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    for (int end = 0; end < 2; ++end) {
      for (int i = 0; i < lines.length(); ++i) {
        const Int3 at = lines.voxel(item, end == 0 ? i : lines.length() - 1 - i);
        if (valid.contains(v.values.number(at))) break;
        for (int side = 0; side < 6; ++side) {
          const Int3 next = clampIndex(at + alongAxis(side / 2, side % 2 * 2 - 1), lines.size);
          if (side / 2 != excludedAxis)
            atomicSetBits(mask.words[wordOf(next)], 1U << (next.x % kWordBits));
        }
      }
    }
  }
};

}  // namespace vxs::kernels
