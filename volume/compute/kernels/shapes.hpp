#pragma once

#include "volume/compute/kernels/sampling.hpp"

// Predicates for `Select` that test whether a voxel's centre lies in a shape or on its surface.
namespace vxs::kernels {

using Vector = Triple<double>;

VXS_HOST_DEVICE double dot(const Vector& a, const Vector& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
VXS_HOST_DEVICE Vector scaled(Int3 at, const Vector& spacing) {
  return {at.x * spacing.x, at.y * spacing.y, at.z * spacing.z};
}

/// Compares with a tolerance, so a voxel on the surface stays inside despite a float32 spacing.
VXS_HOST_DEVICE bool isWithin(double squaredDistance, double squaredReach) {
  return squaredDistance <= squaredReach * (1 + 1e-6) + 1e-18;
}

/// The intersection of a box and an ellipsoid, in voxels. It gives a box, a sphere or a cylinder.
struct InRegion {
  Vector centre;
  Vector halfSides;
  Vector radii;  ///< Infinite on the axes along which the region is straight.

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    double share = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double offset = at[axis] - centre[axis];
      if (!isWithin(offset * offset, halfSides[axis] * halfSides[axis])) return false;
      if (!isWithin(offset * offset, 0)) share += offset * offset / (radii[axis] * radii[axis]);
    }
    return isWithin(share, 1);
  }
};

/// The points within `radius` of a path. Lengths are in the unit of `spacing`.
struct InStroke {
  const Vector* points = nullptr;
  int count = 0;
  Vector spacing;
  double radius = 0;

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    for (int i = 0; i < count; ++i) {
      const Vector offset = scaled(at, spacing) - points[i];
      const Vector segment = points[i + 1 < count ? i + 1 : i] - points[i];
      const double squaredLength = dot(segment, segment);
      const double along =
          squaredLength > 0 ? ::fmin(::fmax(dot(offset, segment) / squaredLength, 0.0), 1.0) : 0;
      const Vector gap = offset - segment * along;
      if (isWithin(dot(gap, gap), radius * radius)) return true;
    }
    return false;
  }
};

/// Tests whether a voxel's position along `normal`, in voxels, lies in [`low`, `high`).
struct InLayer {
  Vector normal;
  double low = 0;
  double high = 0;
  Int3 origin = {};  ///< Added to each voxel index, for a slab of a larger grid.

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    const double height = dot(scaled(origin + at, {1, 1, 1}), normal);
    return height >= low && height < high;
  }
};

/// Tests whether a voxel projects inside a polygon drawn in a view, by the even-odd rule. `right`,
/// `up` and `depth` project a voxel index minus `eye` into the coordinates of `corners`.
struct InOutline {
  const Vector* corners = nullptr;
  int count = 0;
  Vector eye;
  Vector right;
  Vector up;
  Vector depth;  ///< Zero for a parallel view. In perspective, the polygon lies at depth 1.

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Vector offset = scaled(at, {1, 1, 1}) - eye;
    const double distance = dot(depth, depth) > 0 ? dot(offset, depth) : 1;
    if (distance <= 0) return false;
    const double x = dot(offset, right) / distance;
    const double y = dot(offset, up) / distance;
    bool inside = false;
    for (int i = 0; i < count; ++i) {
      const Vector& a = corners[i];
      const Vector& b = corners[(i + 1) % count];
      if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x))
        inside = !inside;
    }
    return inside;
  }
};

}  // namespace vxs::kernels
