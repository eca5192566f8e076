#pragma once

#include "volume/compute/kernels/access.hpp"

// Kernels that resample onto another grid with the same axes. Each runs once per output voxel.
namespace vxs::kernels {

/// Maps an output voxel index to a continuous index in the input.
struct IndexMap {
  Triple<double> start;
  Triple<double> step;
  // The first slices of the output and input slabs. They are stored apart from `start`, so that a
  // slab's coordinates round exactly as the whole volume's do.
  int firstOut = 0;
  int firstIn = 0;

  VXS_HOST_DEVICE double operator()(Int3 at, int axis) const {
    if (axis < 2) return start[axis] + step[axis] * at[axis];
    return start.z + step.z * (at.z + firstOut) - firstIn;
  }
};

struct ResampleNearest {
  IndexMap map;
  bool repeatsEdge = true;  ///< If false, labels outside the input become 0.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    // Round halves up, even when floating-point error has left them just below a half.
    const auto index = [&](int axis) {
      return static_cast<int>(::floor(map(at, axis) + 0.5 + 1e-6));
    };
    const Int3 from{index(0), index(1), index(2)};
    if (v.out.isFloat) return v.out.write<float>(at, v.values.nearest<float>(from));
    v.out.write(at,
                repeatsEdge || isInside(from, v.values.size) ? v.values.nearest(from) : Level{0});
  }
};

/// Trilinear interpolation of `values`, with each axis's input positions in a table. An axis whose
/// position is whole costs no second read, as is usual where only the slices are resampled.
struct ResampleLinear {
  struct Position {
    int index = 0;
    float fraction = 0;
  };
  Triple<const Position*> positions;
  bool keepsX = false;  ///< Whether each position along x is its own index.

  template <typename Read>
  VXS_HOST_DEVICE static float between(Position position, const Read& read) {
    const float first = read(position.index);
    return position.fraction == 0
               ? first
               : (1 - position.fraction) * first + position.fraction * read(position.index + 1);
  }

  /// `read` gives the input at a voxel, which may lie outside the volume.
  template <typename Read>
  VXS_HOST_DEVICE float valueAt(Int3 at, const Read& read) const {
    return between(positions.z[at.z], [&](int z) {
      return between(positions.y[at.y], [&](int y) {
        return between(positions.x[at.x], [&](int x) { return read(Int3{x, y, z}); });
      });
    });
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.writeNumber(at, valueAt(at, [&](Int3 from) { return v.values.nearestNumber(from); }));
  }
};

/// B-spline interpolation with `Taps` samples per axis: 2 for linear, and 4 for cubic.
template <int Taps, typename Map = IndexMap>
struct ResampleSpline {
  Floats coefficients;
  Map map;
  float factor = 1;  ///< The stored number is `factor * sum + offset`.
  float offset = 0;

  VXS_HOST_DEVICE static float spline(float distance) {
    const float t = ::fabsf(distance);
    if (Taps == 2) return 1 - t;
    return t < 1 ? (4 - 6 * t * t + 3 * t * t * t) / 6 : (2 - t) * (2 - t) * (2 - t) / 6;
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Triple<double> point{map(at, 0), map(at, 1), map(at, 2)};
    // Returns the input index of a tap, and multiplies `weight` by the tap's spline weight.
    const auto tap = [&](int axis, int number, float& weight) {
      const int index = static_cast<int>(::floor(point[axis])) + number + 1 - Taps / 2;
      weight *= spline(static_cast<float>(point[axis] - index));
      const int length = coefficients.size[axis];
      return Taps == 2 ? clampIndex(index, length) : mirrorIndex(index, length);
    };
    float sum = 0;
    for (int k = 0; k < Taps; ++k) {
      float sliceWeight = 1;
      const int z = tap(2, k, sliceWeight);
      for (int j = 0; j < Taps; ++j) {
        float rowWeight = sliceWeight;
        const int y = tap(1, j, rowWeight);
        for (int i = 0; i < Taps; ++i) {
          float weight = rowWeight;
          const int x = tap(0, i, weight);
          sum += weight * coefficients[{x, y, z}];
        }
      }
    }
    v.out.writeNumber(at, factor * sum + offset);
  }
};

}  // namespace vxs::kernels
