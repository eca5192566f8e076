#pragma once

#include <array>

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/hessian.hpp"

// The multiscale features of a voxel. Each kernel here runs once per voxel. Stored classifiers
// depend on the features' order and on their definitions.
namespace vxs::kernels {

/// Converts an image to real values, with `fill` in place of missing voxels.
struct LoadRealValues {
  static constexpr float kLargest = 1e8F;  ///< Keeps the squares of the structure tensor finite.

  Floats out;
  float step = 1;
  float offset = 0;
  StoredRange valid;
  float fill = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const float number = v.values.number(at);
    const float value = valid.contains(number) ? number * step + offset : fill;
    out[at] = value < -kLargest ? -kLargest : (value > kLargest ? kLargest : value);
  }
};

/// Half the central difference along `axis`. See `Hessian::of` for `read`.
template <typename Read>
VXS_HOST_DEVICE float slopeOf(const Read& read, int axis) {
  return (read(alongAxis(axis, 1)) - read(alongAxis(axis, -1))) / 2;
}

/// Writes one entry of the structure tensor before it is smoothed, for the slices from
/// `firstSlice`.
struct MultiplySlopes {
  Floats in;
  Floats out;
  int firstSlice = 0;
  int firstAxis = 0;
  int secondAxis = 0;
  float factor = 1;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const Neighbourhood read(in, item + Int3{0, 0, firstSlice});
    out[item] = slopeOf(read, firstAxis) * slopeOf(read, secondAxis) * factor;
  }
};

/// Replaces the diagonal of a field of symmetric tensors by their eigenvalues.
struct DiagonaliseTensors {
  Triple<Floats> diagonal;
  Triple<Floats> mixed;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const Triple<float> roots = Hessian{
        {diagonal.x[at], diagonal.y[at], diagonal.z[at]},
        {mixed.x[at], mixed.y[at],
         mixed.z[at]}}.roughEigenvalues();
    diagonal.x[at] = roots.x;
    diagonal.y[at] = roots.y;
    diagonal.z[at] = roots.z;
  }
};

/// The fields from which the features of some slices follow. For each image they are its Gaussian
/// scale space and its structure tensor's eigenvalues, a quarter of the memory of the features.
struct Features {
  static constexpr int kScales = 6;
  static constexpr int kFieldsPerImage = kScales + 3;
  static constexpr int kPerScale = 5;
  static constexpr int kPerImage = kPerScale * kScales + 3;

  const Floats* fields = nullptr;
  int images = 0;
  int firstSlice = 0;                         ///< The volume's slice at which the fields start.
  std::array<Triple<float>, kScales> sigmas;  ///< In voxels.

  /// Writes the features of one scale `stride` elements apart: the smoothed value, the gradient's
  /// magnitude and the Hessian's eigenvalues.
  template <typename Read>
  VXS_HOST_DEVICE static void writeScale(const Read& read, const Triple<float>& sigma, float* out,
                                         std::ptrdiff_t stride) {
    const Triple<float> slope{slopeOf(read, 0) * sigma.x, slopeOf(read, 1) * sigma.y,
                              slopeOf(read, 2) * sigma.z};
    const Triple<float> roots = Hessian::of(read, sigma).roughEigenvalues();
    out[0] = read(Int3{});
    out[stride] = ::sqrtf(slope.x * slope.x + slope.y * slope.y + slope.z * slope.z);
    out[2 * stride] = roots.x;
    out[3 * stride] = roots.y;
    out[4 * stride] = roots.z;
  }

  /// Writes the features of the voxel `at`: for each image, those of each scale from the finest,
  /// and then the structure tensor's eigenvalues.
  VXS_HOST_DEVICE void write(Int3 at, float* out) const {
    at.z -= firstSlice;
    for (int image = 0; image < images; ++image) {
      const Floats* own = fields + std::ptrdiff_t{image} * kFieldsPerImage;
      for (int scale = 0; scale < kScales; ++scale, out += kPerScale)
        writeScale(Neighbourhood(own[scale], at), sigmas[scale], out, 1);
      for (int root = kScales; root < kFieldsPerImage; ++root) *out++ = own[root][at];
    }
  }
};

}  // namespace vxs::kernels
