#pragma once

#include "volume/compute/kernels/access.hpp"

// Types and helpers with which kernels read a field of squared Euclidean distances.
namespace vxs::kernels {

/// The square of each axis's spacing.
using Metric = Triple<float>;

VXS_HOST_DEVICE float squaredLength(Int3 offset, const Metric& metric) {
  return metric.x * static_cast<float>(offset.x * offset.x) +
         metric.y * static_cast<float>(offset.y * offset.y) +
         metric.z * static_cast<float>(offset.z * offset.z);
}

/// For each voxel, the index along one axis at which that axis's pass found the minimum distance.
using NearestIndexField = FieldView<std::int16_t>;

/// The feature transform: looks up the nearest site (a voxel at distance 0). One must exist.
struct NearestSitesView {
  NearestIndexField x;
  NearestIndexField y;
  NearestIndexField z;

  VXS_HOST_DEVICE Int3 operator[](Int3 at) const {
    at.z = z[at];
    at.y = y[at];
    at.x = x[at];
    return at;
  }
};

/// The neighbour towards which the distance rises most steeply, and that rise per unit length. If
/// no neighbour is higher, `neighbour` is the voxel itself.
struct SteepestAscent {
  int neighbour = kNeighbours / 2;
  float slope = 0;

  VXS_HOST_DEVICE static SteepestAscent from(Int3 at, const Floats& squared, const Metric& metric) {
    SteepestAscent best;
    const float own = ::sqrtf(squared[at]);
    for (int number = 0; number < kNeighbours; ++number) {
      const Int3 offset = neighbourOffset(number);
      if (!isInside(at + offset, squared.size) || squared[at + offset] <= squared[at]) continue;
      const float slope =
          (::sqrtf(squared[at + offset]) - own) / ::sqrtf(squaredLength(offset, metric));
      if (slope > best.slope) best = {number, slope};
    }
    return best;
  }
};

}  // namespace vxs::kernels
