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

}  // namespace vxs::kernels
