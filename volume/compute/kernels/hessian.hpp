#pragma once

#include <numbers>

#include "volume/compute/kernels/access.hpp"

namespace vxs::kernels {

/// Reads the voxels next to one voxel of a field. The edge voxels repeat outside it.
class Neighbourhood {
 public:
  VXS_HOST_DEVICE Neighbourhood(const Floats& field, Int3 at)
      : own_(&field[at]),
        before_{at.x > 0 ? -1 : 0, at.y > 0 ? -field.size.x : 0,
                at.z > 0 ? -field.size.x * field.size.y : 0},
        after_{at.x + 1 < field.size.x ? 1 : 0, at.y + 1 < field.size.y ? field.size.x : 0,
               at.z + 1 < field.size.z ? field.size.x * field.size.y : 0} {}

  VXS_HOST_DEVICE float operator()(Int3 offset) const {
    return own_[stepOf(offset, 0) + stepOf(offset, 1) + stepOf(offset, 2)];
  }

 private:
  VXS_HOST_DEVICE int stepOf(Int3 offset, int axis) const {
    return offset[axis] == 0 ? 0 : (offset[axis] < 0 ? before_[axis] : after_[axis]);
  }

  const float* own_;
  Int3 before_;
  Int3 after_;
};

/// The scale-normalised Hessian matrix (multiplied by sigma squared), by central differences.
struct Hessian {
  Triple<float> diagonal;
  Triple<float> mixed;  ///< The mixed derivatives yz, xz and xy.

  /// `read(offset)` gives the value at each offset of up to one voxel on each axis.
  template <typename Read>
  VXS_HOST_DEVICE static Hessian of(const Read& read, const Triple<float>& sigma) {
    return {{second<0>(read, sigma), second<1>(read, sigma), second<2>(read, sigma)},
            {cross<1, 2>(read, sigma), cross<0, 2>(read, sigma), cross<0, 1>(read, sigma)}};
  }
  template <int A, typename Read>
  VXS_HOST_DEVICE static float second(const Read& read, const Triple<float>& sigma) {
    const float own = read(Int3{});
    return ((read(alongAxis(A, 1)) - own) + (read(alongAxis(A, -1)) - own)) * (sigma[A] * sigma[A]);
  }
  template <int A, int B, typename Read>
  VXS_HOST_DEVICE static float cross(const Read& read, const Triple<float>& sigma) {
    constexpr Int3 kAfter = alongAxis(A, 1);
    constexpr Int3 kBeside = alongAxis(B, 1);
    return ((read(kAfter + kBeside) - read(kAfter - kBeside)) -
            (read(kBeside - kAfter) - read(Int3{} - kAfter - kBeside))) *
           (sigma[A] * sigma[B] / 4);
  }

  VXS_HOST_DEVICE float trace() const { return diagonal.x + diagonal.y + diagonal.z; }
  VXS_HOST_DEVICE float determinant() const {
    const auto [d, m] = *this;
    return d.x * d.y * d.z + 2 * m.x * m.y * m.z - d.x * m.x * m.x - d.y * m.y * m.y -
           d.z * m.z * m.z;
  }
  VXS_HOST_DEVICE float squaredNorm() const {
    return diagonal.x * diagonal.x + diagonal.y * diagonal.y + diagonal.z * diagonal.z +
           2 * (mixed.x * mixed.x + mixed.y * mixed.y + mixed.z * mixed.z);
  }
  VXS_HOST_DEVICE float largestEntry() const {
    const auto largest = [](const Triple<float>& t) {
      return std::max({::fabsf(t.x), ::fabsf(t.y), ::fabsf(t.z)});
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
    const float cosine = Hessian{d, m}.determinant() / 2;
    const auto onDiagonal = [cosine](float own, float a, float b) {
      return own * (own - cosine) + a * a + b * b - 2;
    };
    const Hessian rest{
        {onDiagonal(d.x, m.y, m.z), onDiagonal(d.y, m.x, m.z), onDiagonal(d.z, m.x, m.y)},
        {m.y * m.z - m.x * (d.x + cosine), m.x * m.z - m.y * (d.y + cosine),
         m.x * m.y - m.z * (d.z + cosine)}};
    const float angle = ::atan2f(::sqrtf(rest.squaredNorm() * (1.F / 6)), cosine) * (1.F / 3);
    const float along = spread * ::cosf(angle);
    const float across = spread * std::numbers::sqrt3_v<float> * ::sinf(angle);
    return {mean - along - across, mean - along + across, mean + 2 * along};
  }

  /// Returns the eigenvalues in ascending order, to about three digits of the largest. It uses only
  /// operations that IEEE 754 rounds exactly, so every processor gives the same bits.
  VXS_HOST_DEVICE Triple<float> roughEigenvalues() const {
    const float mean = trace() * (1.F / 3);
    const Hessian deviator{{diagonal.x - mean, diagonal.y - mean, diagonal.z - mean}, mixed};
    const float spread = ::sqrtf(deviator.squaredNorm() * (1.F / 6) + 1e-36F);
    const float product = deviator.times(1 / spread).determinant();
    // The scaled deviator's eigenvalues solve x^3 - 3x = product. The one of largest magnitude is
    // well conditioned, so a parabola and one step of Newton's method find it.
    const float size = ::fabsf(product);
    float outer = std::numbers::sqrt3_v<float> + size * (0.1604F - 0.0132F * size);
    outer = (2 * outer * outer * outer + size) / (3 * outer * outer - 3);
    const float squaredGap = 12 - 3 * outer * outer;
    const float gap = ::sqrtf(squaredGap > 0 ? squaredGap : 0);
    const float signedSpread = product < 0 ? -spread : spread;
    const float far = mean + signedSpread * outer;
    const float opposite = mean - signedSpread * (outer + gap) / 2;
    return {product < 0 ? far : opposite, mean - signedSpread * (outer - gap) / 2,
            product < 0 ? opposite : far};
  }
};

}  // namespace vxs::kernels
