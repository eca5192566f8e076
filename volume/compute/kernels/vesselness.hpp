#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/hessian.hpp"

namespace vxs::kernels {

/// Leaves out the voxels whose `values`, if that operand is given, are not `valid`.
struct ReduceMaxHessianNorm {
  Floats smoothed;
  Triple<float> sigma;                   ///< The scale's sigma on each axis, in voxels.
  std::uint32_t* squaredBits = nullptr;  ///< Output: the maximum squared norm, as float bits.
  StoredRange valid;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    if (v.values.size.x > 0 && !valid.contains(v.values.number(at))) return;
    raiseRarely(*squaredBits,
                bitsOf(Hessian::of(Neighbourhood(smoothed, at), sigma).squaredNorm()));
  }
};

/// Raises `best` to Frangi's vesselness at one scale, with alpha and beta both 0.5.
struct FrangiVesselness {
  Floats smoothed;
  Floats best;
  Triple<float> sigma;
  float contrast = 1;  ///< Frangi's c, in stored numbers.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Hessian hessian = Hessian::of(Neighbourhood(smoothed, at), sigma);
    // In a bright tube, the two eigenvalues of largest magnitude are negative, and so sort first.
    const float largest = hessian.largestEntry();
    const bool mayBeTube = hessian.trace() < 0 && largest > 1e-37F;
    if (!mayBeTube) return;
    const Hessian scaled = hessian.times(1 / largest);
    const Triple<float> roots = scaled.eigenvalues();
    if (roots.y >= 0 || roots.z > -roots.y) return;
    const float flatness = roots.y * roots.y / (roots.x * roots.x);
    const float roundness = roots.z * roots.z / (roots.x * roots.y);
    const float strength = largest / contrast;
    const float measure = (1 - ::expf(-2 * flatness)) * ::expf(-2 * roundness) *
                          (1 - ::expf(-scaled.squaredNorm() * strength * strength / 2));
    best[at] = ::fmaxf(best[at], measure);
  }
};

}  // namespace vxs::kernels
