#pragma once

#include <algorithm>
#include <cmath>
#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/separable.hpp"

// Neighbourhood filters. Each writes the voxels of any box of items, and repeats the edge voxel
// outside the volume. The reference implementations here define the results and run only on the
// host, so a GPU engine must supply its own versions.
namespace vxs::kernels {

/// Calls `visit(offset)` for each offset in a box of `radius`.
template <typename Visit>
void forEachOffset(Int3 radius, const Visit& visit) {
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
           (static_cast<float>(values.nearest(at + offset)) - base);
  });
  return static_cast<float>(sum);
}

/// Separable correlation in floating point, rounded once. Engines agree within one grey level.
struct Convolve {
  const SeparableKernel& weights;

  void operator()(Int3 at, const Volumes& v) const {
    v.out.write(at, roundToLevel(correlationAt(at, v.values, weights)));
  }
};

/// Median filter over a box of `radius`.
struct Median {
  /// The most voxels in the box. The optimised versions count those voxels in 16-bit lanes.
  static constexpr std::int64_t kMaxWindow = 65535;

  Int3 radius;

  void operator()(Int3 at, const Volumes& v) const {
    std::vector<Level> window;
    forEachOffset(radius, [&](Int3 offset) { window.push_back(v.values.nearest(at + offset)); });
    std::ranges::nth_element(window, window.begin() + std::ssize(window) / 2);
    v.out.write(at, window[window.size() / 2]);
  }
};

/// Minimum or maximum filter over a box whose radius is at most `kMaxRadius`.
struct SmallMinMax {
  static constexpr int kMaxRadius = 2;

  Int3 radius;
  bool isMax = false;

  void operator()(Int3 at, const Volumes& v) const {
    Level extreme = v.values[at];
    forEachOffset(radius, [&](Int3 offset) {
      const Level next = v.values.nearest(at + offset);
      extreme = isMax ? std::max(extreme, next) : std::min(extreme, next);
    });
    v.out.write(at, extreme);
  }
};

/// Gradient magnitude: the length of a vector of three correlations, whose radius is at most
/// `kMaxRadius`. Engines agree within one grey level.
struct GradientMagnitude {
  static constexpr int kMaxRadius = 8;

  std::array<SeparableKernel, 3> parts;  ///< Same radius; each differs only along its own axis.
  float base = 0;                        ///< Subtracted from each grey level to preserve precision.
  float factor = 1;                      ///< Scales the magnitude to the output grey level.
  float ceiling = kMaxLevel;

  void operator()(Int3 at, const Volumes& v) const {
    const auto part = [&](int axis) { return correlationAt(at, v.values, parts[axis], base); };
    v.out.write(at,
                roundToLevel(std::min(factor * std::hypot(part(0), part(1), part(2)), ceiling)));
  }
};

}  // namespace vxs::kernels
