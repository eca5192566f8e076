#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that sample a volume on a grid of any position and orientation. Each runs once per output
// voxel.
namespace vxs::kernels {

/// A position in the patient, or a continuous voxel index.
using Point = Triple<double>;

VXS_HOST_DEVICE Point operator+(const Point& a, const Point& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
VXS_HOST_DEVICE Point operator-(const Point& a, const Point& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
VXS_HOST_DEVICE Point operator*(const Point& a, double factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}
VXS_HOST_DEVICE Point toPoint(Int3 voxel) { return {1. * voxel.x, 1. * voxel.y, 1. * voxel.z}; }

/// The voxel that contains a continuous index. Halves round up, despite floating-point error.
VXS_HOST_DEVICE Int3 voxelHolding(const Point& index) {
  const auto along = [&](int axis) {
    const double whole = ::floor(index[axis] + 0.5 + 1e-6);
    return whole >= 0 ? static_cast<int>(std::min(whole, 1e6)) : -1;
  };
  return {along(0), along(1), along(2)};
}

/// Maps a voxel index of one grid to a continuous index of another.
struct AffineMap {
  Point start;
  Point alongX{1, 0, 0};
  Point alongY{0, 1, 0};
  Point alongZ{0, 0, 1};

  VXS_HOST_DEVICE Point operator()(const Point& at) const {
    return start + alongX * at.x + alongY * at.y + alongZ * at.z;
  }
  VXS_HOST_DEVICE double operator()(Int3 at, int axis) const { return (*this)(toPoint(at))[axis]; }
  VXS_HOST_DEVICE Int3 nearest(Int3 at) const { return voxelHolding((*this)(toPoint(at))); }
};

/// Maps a voxel of one grid to a voxel of another, by `table` if that has elements.
struct VoxelMap {
  using Entry = Triple<short>;

  AffineMap affine;
  FieldView<Entry> table = {};

  VXS_HOST_DEVICE Int3 nearest(Int3 at) const {
    if (table.elements == nullptr) return affine.nearest(at);
    return {table[at].x, table[at].y, table[at].z};
  }
};

/// Nearest-neighbour sampling of labels, which are 0 outside their volume.
struct SampleLabels {
  VoxelMap map;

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

  VXS_HOST_DEVICE double interpolated(const Point& point, const VoxelView& values) const {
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

  VXS_HOST_DEVICE float valueAt(const Point& point, const VoxelView& values) const {
    const Int3 from = voxelHolding(point);
    if (!isInside(from, values.size) || !valid.contains(values.number(from))) return NAN;
    const double number = isLinear ? interpolated(point, values) : values.number(from);
    return static_cast<float>(number * scale.step + scale.offset);
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write<float>(at, valueAt(map(toPoint(at)), v.values));
  }
};

}  // namespace vxs::kernels
