#pragma once

#include "volume/compute/kernels/sampling.hpp"
#include "volume/model/transform.hpp"

// Kernels that follow a transform with displacement fields. Each runs once per output voxel.
namespace vxs::kernels {

/// A `Transform::Stage` for kernels.
struct WarpStage {
  FieldView<const Displacement> field;  ///< Without elements if the stage is affine.
  bool endsAtEdge = false;
  AffineMap toField;
  AffineMap after;

  VXS_HOST_DEVICE Point displacementAt(const Point& index) const {
    std::array<int, 3> low{};
    std::array<float, 3> share{};
    for (int axis = 0; axis < 3; ++axis) {
      const double last = field.size[axis] - 1;
      if (endsAtEdge && (index[axis] < -0.5 || index[axis] >= last + 0.5)) return {};
      const double inside = index[axis] > 0 ? std::min(index[axis], last) : 0;
      low[axis] = static_cast<int>(inside);
      share[axis] = static_cast<float>(inside - low[axis]);
    }
    Displacement sum{};
    for (int i = 0; i < 8; ++i) {
      const Int3 tap{i % 2, i / 2 % 2, i / 4};
      float weight = 1;
      for (int axis = 0; axis < 3; ++axis) weight *= tap[axis] == 1 ? share[axis] : 1 - share[axis];
      const Displacement corner = field.nearest(Int3{low[0], low[1], low[2]} + tap);
      for (int axis = 0; axis < 3; ++axis) sum[axis] += weight * corner[axis];
    }
    return {sum[0], sum[1], sum[2]};
  }

  VXS_HOST_DEVICE Point operator()(const Point& point) const {
    return after(field.elements != nullptr ? point + displacementAt(toField(point)) : point);
  }
};

/// Maps a continuous voxel index of one grid through a transform.
struct Warp {
  AffineMap toPatient;
  const WarpStage* stages = nullptr;
  int count = 0;
  AffineMap fromPatient;

  VXS_HOST_DEVICE Point operator()(const Point& index) const {
    Point point = toPatient(index);
    for (int i = 0; i < count; ++i) point = stages[i](point);
    return fromPatient(point);
  }
};

VXS_HOST_DEVICE double determinantOf(const Point& a, const Point& b, const Point& c) {
  return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
         a.z * (b.x * c.y - b.y * c.x);
}

/// Inverts a warp at single points, by Newton's method with a Jacobian that is renewed only when
/// the iteration slows down.
struct InverseWarp {
  Warp warp;
  AffineMap guess;  ///< An affine approximation of the inverse.
  AffineMap slope;  ///< The inverse of `guess`, whose columns are the first Jacobian.
  double tolerance = 1e-3;

  VXS_HOST_DEVICE Point operator()(const Point& target) const {
    constexpr int kMostIterations = 40;
    constexpr double kProbe = 0.25;
    const auto sizeOf = [](const Point& p) { return ::fabs(p.x) + ::fabs(p.y) + ::fabs(p.z); };
    Point x = slope.alongX;
    Point y = slope.alongY;
    Point z = slope.alongZ;
    Point point = guess(target);
    Point miss = target - warp(point);
    double share = 1;
    for (int i = 0; i < kMostIterations && sizeOf(miss) > tolerance; ++i) {
      const Point step{determinantOf(miss, y, z), determinantOf(x, miss, z),
                       determinantOf(x, y, miss)};
      const Point next = point + step * (share / determinantOf(x, y, z));
      const Point nextMiss = target - warp(next);
      const bool isNearer = sizeOf(nextMiss) < sizeOf(miss);
      const bool isFast = sizeOf(nextMiss) < sizeOf(miss) / 3;
      share = isNearer ? 1 : share / 2;
      if (isNearer) {
        point = next;
        miss = nextMiss;
      }
      if (isFast) continue;
      const Point here = target - miss;
      x = (warp(point + Point{kProbe, 0, 0}) - here) * (1 / kProbe);
      y = (warp(point + Point{0, kProbe, 0}) - here) * (1 / kProbe);
      z = (warp(point + Point{0, 0, kProbe}) - here) * (1 / kProbe);
    }
    return point;
  }
};

/// Fills the table of a `VoxelMap`.
struct InvertWarp {
  InverseWarp inverse;
  FieldView<VoxelMap::Entry> table;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Int3 voxel = voxelHolding(inverse(toPoint(at)));
    const auto narrow = [](int index) { return static_cast<short>(index < kMaxSide ? index : -1); };
    table[at] = {narrow(voxel.x), narrow(voxel.y), narrow(voxel.z)};
  }
};

/// Like `SampleImage`, whose own map is not used.
struct WarpImage {
  Warp warp;
  SampleImage sample;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.write<float>(at, sample.valueAt(warp(toPoint(at)), v.values));
  }
};

/// Like `SampleLabels`.
struct WarpLabels {
  Warp warp;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Int3 from = voxelHolding(warp(toPoint(at)));
    v.out.write(at, isInside(from, v.labels.size) ? v.labels[from] : Level{0});
  }
};

/// Writes one component of the displacement of a warp that ends in the patient, as floats.
struct WriteDisplacement {
  Warp warp;
  int axis = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Point moved = warp(toPoint(at)) - warp.toPatient(toPoint(at));
    v.out.write<float>(at, static_cast<float>(moved[axis]));
  }
};

/// Writes the Jacobian determinant of a warp from a grid to itself, as floats. The differences are
/// central, and one-sided at the grid's faces.
struct WriteJacobian {
  Warp warp;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto along = [&](int axis) {
      const bool isFlat = v.out.size[axis] == 1;
      const Point unit = toPoint(alongAxis(axis, 1));
      const double back = isFlat ? 0.25 : (at[axis] > 0 ? 1 : 0);
      const double forth = isFlat ? 0.25 : (at[axis] + 1 < v.out.size[axis] ? 1 : 0);
      return (warp(toPoint(at) + unit * forth) - warp(toPoint(at) - unit * back)) *
             (1 / (back + forth));
    };
    v.out.write<float>(at, static_cast<float>(determinantOf(along(0), along(1), along(2))));
  }
};

}  // namespace vxs::kernels
