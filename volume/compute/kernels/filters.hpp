#pragma once

#include <algorithm>
#include <cmath>
#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/separable.hpp"

// Neighbourhood filters. Each writes the voxels of any box of items, and repeats the edge voxel
// outside the volume. Except for the median, the reference implementations here run only on the
// host, so a GPU engine must supply its own versions.
namespace vxs::kernels {

/// Calls `visit(offset)` for each offset in a box of `radius`.
template <typename Visit>
VXS_HOST_DEVICE void forEachOffset(Int3 radius, const Visit& visit) {
  for (int z = -radius.z; z <= radius.z; ++z) {
    for (int y = -radius.y; y <= radius.y; ++y) {
      for (int x = -radius.x; x <= radius.x; ++x) visit(Int3{x, y, z});
    }
  }
}

/// The correlation of `values`, less `base`, with the product of the weights, at one voxel.
inline float correlationAt(Int3 at, const VoxelView& values, const SeparableKernel& kernel,
                           float base = 0) {
  double sum = 0;
  forEachOffset(kernel.radius(), [&](Int3 offset) {
    const Int3 tap = offset + kernel.radius();
    sum += double{kernel.weights[0][tap.x]} * kernel.weights[1][tap.y] * kernel.weights[2][tap.z] *
           (values.nearestNumber(at + offset) - base);
  });
  return static_cast<float>(sum);
}

/// Separable correlation in floating point. Grey levels are rounded once, and engines agree within
/// one level. Floats agree within rounding, and their radius is at most `kMaxFloatRadius`.
struct Convolve {
  static constexpr int kMaxFloatRadius = 8;

  const SeparableKernel& weights;

  void operator()(Int3 at, const Volumes& v) const {
    v.out.writeNumber(at, correlationAt(at, v.values, weights));
  }
};

/// Unsharp masking: `blurFactor` times the correlation, plus `valueFactor` times the voxel, plus
/// `offset`. The radius is at most `kMaxRadius`. Engines agree within rounding.
struct Sharpen {
  static constexpr int kMaxRadius = 8;
  struct Blend {
    float blurFactor = 0;
    float valueFactor = 0;
    float offset = 0;

    VXS_HOST_DEVICE float operator()(float blurred, float value) const {
      return ::fmaf(blurFactor, blurred, ::fmaf(valueFactor, value, offset));
    }
  };

  const SeparableKernel& weights;
  Blend blend;

  void operator()(Int3 at, const Volumes& v) const {
    v.out.writeNumber(at, blend(correlationAt(at, v.values, weights), v.values.number(at)));
  }
};

/// The most voxels in a median's box. The optimised versions count those voxels in 16-bit lanes.
inline constexpr std::int64_t kMaxMedianWindow = 65535;

/// Median filter over a box of `radius`.
template <typename Voxel>
struct Median {
  Int3 radius;

  /// Torben's method, which needs no copy of the box: it bisects the range of the sort keys, and
  /// snaps each new end to a key that occurs.
  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const std::int64_t rank = voxelCount(windowSize(radius)) / 2;
    std::uint32_t low = 0;
    std::uint32_t high = ~0U;
    for (std::uint32_t pivot = keyOf(v.values.read<Voxel>(at)); low < high;
         pivot = low + (high - low) / 2) {
      int atMost = 0;
      std::uint32_t below = 0;
      std::uint32_t above = ~0U;
      forEachOffset(radius, [&](Int3 offset) {
        const std::uint32_t key = keyOf(v.values.nearest<Voxel>(at + offset));
        atMost += key <= pivot ? 1 : 0;
        below = key <= pivot && key > below ? key : below;
        above = key > pivot && key < above ? key : above;
      });
      atMost > rank ? high = below : low = above;
    }
    v.out.write<Voxel>(at, static_cast<Voxel>(floatOfKey(high)));
  }
};

/// Minimum or maximum filter over a box whose radius is at most `kMaxRadius`.
struct SmallMinMax {
  static constexpr int kMaxRadius = 2;

  Int3 radius;
  bool isMax = false;

  void operator()(Int3 at, const Volumes& v) const {
    float extreme = v.values.number(at);
    forEachOffset(radius, [&](Int3 offset) {
      const float next = v.values.nearestNumber(at + offset);
      extreme = isMax ? std::max(extreme, next) : std::min(extreme, next);
    });
    v.out.writeNumber(at, extreme);
  }
};

/// Gradient magnitude of grey levels, as floats: the length of a vector of three correlations,
/// whose radius is at most `kMaxRadius`. Engines agree within rounding.
struct GradientMagnitude {
  static constexpr int kMaxRadius = 8;

  std::array<SeparableKernel, 3> parts;  ///< Same radius; each differs only along its own axis.
  float base = 0;                        ///< Subtracted from each grey level to preserve precision.
  float factor = 1;                      ///< Scales the magnitude from grey levels to real values.

  void operator()(Int3 at, const Volumes& v) const {
    const auto part = [&](int axis) { return correlationAt(at, v.values, parts[axis], base); };
    v.out.write<float>(at, factor * std::hypot(part(0), part(1), part(2)));
  }
};

}  // namespace vxs::kernels
