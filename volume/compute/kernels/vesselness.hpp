#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

namespace vxs::kernels {

/// The scale-normalised Hessian matrix (multiplied by sigma squared), by central differences.
struct Hessian {
  Triple<float> diagonal;
  Triple<float> mixed;  ///< The mixed derivatives yz, xz and xy.

  VXS_HOST_DEVICE static Hessian of(const Floats& field, Int3 at, const Triple<float>& sigma) {
    const Int3 size = field.size;
    const Int3 before{at.x > 0 ? -1 : 0, at.y > 0 ? -size.x : 0, at.z > 0 ? -size.x * size.y : 0};
    const Int3 after{at.x + 1 < size.x ? 1 : 0, at.y + 1 < size.y ? size.x : 0,
                     at.z + 1 < size.z ? size.x * size.y : 0};
    const float* own = &field[at];
    const auto second = [&](int a) {
      return ((own[after[a]] - *own) + (own[before[a]] - *own)) * (sigma[a] * sigma[a]);
    };
    const auto cross = [&](int a, int b) {
      const auto across = [&](int step) { return own[step + after[b]] - own[step + before[b]]; };
      return (across(after[a]) - across(before[a])) * (sigma[a] * sigma[b] / 4);
    };
    return {{second(0), second(1), second(2)}, {cross(1, 2), cross(0, 2), cross(0, 1)}};
  }

  VXS_HOST_DEVICE float trace() const { return diagonal.x + diagonal.y + diagonal.z; }
  VXS_HOST_DEVICE float squaredNorm() const {
    return diagonal.x * diagonal.x + diagonal.y * diagonal.y + diagonal.z * diagonal.z +
           2 * (mixed.x * mixed.x + mixed.y * mixed.y + mixed.z * mixed.z);
  }
  VXS_HOST_DEVICE float largestEntry() const {
    const auto largest = [](const Triple<float>& t) {
      return std::max(std::max(::fabsf(t.x), ::fabsf(t.y)), ::fabsf(t.z));
    };
    return std::max(largest(diagonal), largest(mixed));
  }
  VXS_HOST_DEVICE Hessian times(float factor) const {
    return {{factor * diagonal.x, factor * diagonal.y, factor * diagonal.z},
            {factor * mixed.x, factor * mixed.y, factor * mixed.z}};
  }

  /// Returns the eigenvalues in ascending order, as the roots of the characteristic cubic. The
  /// largest entry must be near 1. The usual arc cosine would lose half the digits where two roots
  /// nearly meet, as in every tube, so the angle's sine is found too: it is the norm of the part of
  /// the squared deviator that is orthogonal to the identity and to the deviator.
  VXS_HOST_DEVICE Triple<float> eigenvalues() const {
    const float mean = trace() * (1.F / 3);
    const Hessian deviator{{diagonal.x - mean, diagonal.y - mean, diagonal.z - mean}, mixed};
    const float spread = ::sqrtf(deviator.squaredNorm() * (1.F / 6));
    if (spread < 1e-7F) return {mean, mean, mean};
    const auto [d, m] = deviator.times(1 / spread);
    const float cosine = (d.x * d.y * d.z + 2 * m.x * m.y * m.z - d.x * m.x * m.x -
                          d.y * m.y * m.y - d.z * m.z * m.z) /
                         2;
    const auto onDiagonal = [cosine](float own, float a, float b) {
      return own * (own - cosine) + a * a + b * b - 2;
    };
    const Hessian rest{
        {onDiagonal(d.x, m.y, m.z), onDiagonal(d.y, m.x, m.z), onDiagonal(d.z, m.x, m.y)},
        {m.y * m.z - m.x * (d.x + cosine), m.x * m.z - m.y * (d.y + cosine),
         m.x * m.y - m.z * (d.z + cosine)}};
    const float angle = ::atan2f(::sqrtf(rest.squaredNorm() * (1.F / 6)), cosine) * (1.F / 3);
    const float along = spread * ::cosf(angle);
    const float across = spread * 1.7320508F * ::sinf(angle);
    return {mean - along - across, mean - along + across, mean + 2 * along};
  }
};

/// Leaves out the voxels whose `values`, if that operand is given, are not `valid`.
struct ReduceMaxHessianNorm {
  Floats smoothed;
  Triple<float> sigma;                   ///< The scale's sigma on each axis, in voxels.
  std::uint32_t* squaredBits = nullptr;  ///< Output: the maximum squared norm, as float bits.
  StoredRange valid;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    if (v.values.size.x > 0 && !valid.contains(v.values.number(at))) return;
    raiseRarely(*squaredBits, bitsOf(Hessian::of(smoothed, at, sigma).squaredNorm()));
  }
};

/// Raises `best` to Frangi's vesselness at one scale, with alpha and beta both 0.5.
struct FrangiVesselness {
  Floats smoothed;
  Floats best;
  Triple<float> sigma;
  float contrast = 1;  ///< Frangi's c, in stored numbers.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Hessian hessian = Hessian::of(smoothed, at, sigma);
    // In a bright tube, the two eigenvalues of largest magnitude are negative, and so sort first.
    const float largest = hessian.largestEntry();
    if (!(hessian.trace() < 0 && largest > 1e-37F)) return;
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
