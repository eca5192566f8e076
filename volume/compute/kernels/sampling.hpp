#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that sample a volume on a grid of any position and orientation. Each runs once per output
// voxel.
namespace vxs::kernels {

/// Maps a voxel index of one grid to a continuous index of another.
struct AffineMap {
  Triple<double> start;
  Triple<double> alongX{1, 0, 0};
  Triple<double> alongY{0, 1, 0};
  Triple<double> alongZ{0, 0, 1};

  VXS_HOST_DEVICE double operator()(Int3 at, int axis) const {
    return start[axis] + alongX[axis] * at.x + alongY[axis] * at.y + alongZ[axis] * at.z;
  }
  /// The voxel that contains the mapped point. Halves round up, despite floating-point error.
  VXS_HOST_DEVICE Int3 nearest(Int3 at) const {
    const auto index = [&](int axis) {
      return static_cast<int>(std::clamp(::floor((*this)(at, axis) + 0.5 + 1e-6), -1.0, 1e6));
    };
    return {index(0), index(1), index(2)};
  }
};

/// Nearest-neighbour sampling of labels, which are 0 outside their volume.
struct SampleLabels {
  AffineMap map;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Int3 from = map.nearest(at);
    v.out.write(at, isInside(from, v.labels.size) ? v.labels[from] : Level{0});
  }
};

/// Writes real values as floats. A point has no value if its voxel is missing or outside the
/// volume. Linear interpolation leaves out the missing voxels among its eight neighbours.
struct SampleImage {
  AffineMap map;
  ValueScale scale;
  StoredRange valid;
  bool isLinear = true;

  VXS_HOST_DEVICE double interpolated(Int3 at, const VoxelView& values) const {
    const Triple<double> point{map(at, 0), map(at, 1), map(at, 2)};
    const Int3 corner{static_cast<int>(::floor(point.x)), static_cast<int>(::floor(point.y)),
                      static_cast<int>(::floor(point.z))};
    double sum = 0;
    double weights = 0;
    for (int i = 0; i < 8; ++i) {
      const Int3 tap = corner + Int3{i % 2, i / 2 % 2, i / 4};
      const double weight = (1 - ::fabs(point.x - tap.x)) * (1 - ::fabs(point.y - tap.y)) *
                            (1 - ::fabs(point.z - tap.z));
      // A weight that is only rounding error must not let in a share of an outlier.
      if (const float number = values.nearestNumber(tap); weight > 1e-9 && valid.contains(number)) {
        sum += weight * number;
        weights += weight;
      }
    }
    return sum / weights;
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Int3 from = map.nearest(at);
    if (!isInside(from, v.values.size) || !valid.contains(v.values.number(from)))
      return v.out.write<float>(at, NAN);
    const double number = isLinear ? interpolated(at, v.values) : v.values.number(from);
    v.out.write<float>(at, static_cast<float>(number * scale.step + scale.offset));
  }
};

}  // namespace vxs::kernels
