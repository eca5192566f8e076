#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

namespace vxs::kernels {

/// The scale-normalised Hessian matrix (multiplied by sigma squared), by central differences.
struct Hessian {
  Triple<double> diagonal;
  Triple<double> mixed;  ///< The mixed derivatives yz, xz and xy.

  VXS_HOST_DEVICE static Hessian of(const Floats& field, Int3 at, const Triple<double>& sigma) {
    const auto value = [&](Int3 offset) { return double{field.nearest(at + offset)}; };
    const auto second = [&](int a) {
      return (value(alongAxis(a, 1)) - 2 * value({}) + value(alongAxis(a, -1))) * sigma[a] *
             sigma[a];
    };
    const auto cross = [&](int a, int b) {
      const Int3 u = alongAxis(a, 1);
      const Int3 w = alongAxis(b, 1);
      return (value(u + w) - value(u - w) - value(w - u) + value(Int3{} - u - w)) / 4 * sigma[a] *
             sigma[b];
    };
    return {{second(0), second(1), second(2)}, {cross(1, 2), cross(0, 2), cross(0, 1)}};
  }

  VXS_HOST_DEVICE double squaredNorm() const {
    return diagonal.x * diagonal.x + diagonal.y * diagonal.y + diagonal.z * diagonal.z +
           2 * (mixed.x * mixed.x + mixed.y * mixed.y + mixed.z * mixed.z);
  }

  /// Returns the eigenvalues in ascending order, as the roots of the characteristic cubic.
  VXS_HOST_DEVICE Triple<double> eigenvalues() const {
    constexpr double kThirdOfATurn = 2.0943951023931955;
    const double mean = (diagonal.x + diagonal.y + diagonal.z) / 3;
    const Triple<double> d{diagonal.x - mean, diagonal.y - mean, diagonal.z - mean};
    const double spread = ::sqrt(Hessian{d, mixed}.squaredNorm() / 6);
    if (spread < 1e-30) return {mean, mean, mean};
    const double determinant = d.x * d.y * d.z + 2 * mixed.x * mixed.y * mixed.z -
                               d.x * mixed.x * mixed.x - d.y * mixed.y * mixed.y -
                               d.z * mixed.z * mixed.z;
    const double angle =
        ::acos(::fmin(::fmax(determinant / (2 * spread * spread * spread), -1.0), 1.0)) / 3;
    const double least = mean + 2 * spread * ::cos(angle + kThirdOfATurn);
    const double greatest = mean + 2 * spread * ::cos(angle);
    return {least, 3 * mean - least - greatest, greatest};
  }
};

/// Leaves out the voxels whose `values`, if that operand is given, are not `valid`.
struct ReduceMaxHessianNorm {
  Floats smoothed;
  Triple<double> sigma;                  ///< The scale's sigma on each axis, in voxels.
  std::uint32_t* squaredBits = nullptr;  ///< Output: the maximum squared norm, as float bits.
  StoredRange valid;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    if (v.values.size.x > 0 && !valid.contains(v.values.number(at))) return;
    atomicFetchMax(*squaredBits,
                   bitsOf(static_cast<float>(Hessian::of(smoothed, at, sigma).squaredNorm())));
  }
};

/// Raises `best` to Frangi's vesselness at one scale, with alpha and beta both 0.5.
struct FrangiVesselness {
  Floats smoothed;
  Floats best;
  Triple<double> sigma;
  double squaredContrast = 1;  ///< Frangi's c^2, in stored numbers.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Hessian hessian = Hessian::of(smoothed, at, sigma);
    const Triple<double> roots = hessian.eigenvalues();
    // In a bright tube, the two eigenvalues of largest magnitude are negative, and so sort first.
    if (roots.y >= 0 || roots.z > -roots.y) return;
    const double flatness = roots.y * roots.y / (roots.x * roots.x);
    const double roundness = roots.z * roots.z / (roots.x * roots.y);
    const double measure = (1 - ::exp(-2 * flatness)) * ::exp(-2 * roundness) *
                           (1 - ::exp(-hessian.squaredNorm() / (2 * squaredContrast)));
    best[at] = ::fmaxf(best[at], static_cast<float>(measure));
  }
};

}  // namespace vxs::kernels
