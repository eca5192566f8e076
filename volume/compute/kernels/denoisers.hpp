#pragma once

#include "volume/compute/kernels/filters.hpp"

// Edge-preserving filters. The optimised versions approximate the exponential function to float
// precision, so engines agree within rounding.
namespace vxs::kernels {

/// Bilateral filter: the mean of a box, weighted by Gaussians of distance and intensity difference.
struct Bilateral {
  Int3 radius;
  Triple<float> spatial;  ///< 1 / (2 sigma^2) on each axis, in voxels.
  float range = 0;        ///< 1 / (2 sigma^2) of the difference in stored numbers.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto own = v.values.number(at);
    float sum = 0;
    float weights = 0;
    for (int z = -radius.z; z <= radius.z; ++z) {
      for (int y = -radius.y; y <= radius.y; ++y) {
        const float across =
            spatial.y * static_cast<float>(y * y) + spatial.z * static_cast<float>(z * z);
        for (int x = -radius.x; x <= radius.x; ++x) {
          const float difference = v.values.nearestNumber(at + Int3{x, y, z}) - own;
          const float weight = ::expf(-across - spatial.x * static_cast<float>(x * x) -
                                      range * difference * difference);
          sum += weight * difference;
          weights += weight;
        }
      }
    }
    v.out.writeNumber(at, own + sum / weights);
  }
};

/// One explicit iteration of Perona-Malik anisotropic diffusion.
struct AnisotropicDiffusion {
  Floats in;
  Floats out;
  Triple<float> coupling;  ///< The weight of each axis: (finest spacing / its spacing)^2.
  float sharpness = 0;     ///< 1 / conductance^2, in stored numbers.

  VXS_HOST_DEVICE float damping() const { return 1 + 2 * (coupling.x + coupling.y + coupling.z); }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    float flow = 0;
    for (int face = 0; face < 6; ++face) {
      const float difference = in.nearest(at + alongAxis(face / 2, face % 2 * 2 - 1)) - in[at];
      const float weight = coupling[face / 2];
      flow += weight * difference * ::expf(-sharpness * weight * difference * difference);
    }
    out[at] = in[at] + flow / damping();
  }
};

/// Non-local means in one pass, for the radii that `fits` allows. The difference between two
/// patches is taken voxel by voxel, and the edge repeats in that volume of differences too.
struct NonLocalMeans {
  static constexpr int kMaxSearch = 4;
  static constexpr int kMaxPatch = 2;

  Int3 search;
  Int3 patch;
  float sharpness = 0;  ///< 1 / (strength^2 times the voxels of a patch), in stored numbers.

  bool fits() const {
    return largestOf(search) <= kMaxSearch && patch.x == patch.y &&
           patch.x >= std::max(patch.z, 1) && patch.x <= kMaxPatch;
  }

  void operator()(Int3 at, const Volumes& v) const {
    const auto difference = [&](Int3 from, Int3 offset) {
      return v.values.nearestNumber(from + offset) - v.values.number(from);
    };
    float sum = 0;
    float weights = 0;
    forEachOffset(search, [&](Int3 offset) {
      float distance = 0;
      forEachOffset(patch, [&](Int3 within) {
        const float own = difference(clampIndex(at + within, v.values.size), offset);
        distance += own * own;
      });
      const float weight = std::exp(-sharpness * distance);
      sum += weight * difference(at, offset);
      weights += weight;
    });
    v.out.writeNumber(at, v.values.number(at) + sum / weights);
  }
};

/// Non-local means of any radii, offset by offset. This first stage finds the squared difference
/// between each voxel and the one at `offset`.
template <typename Voxel>
struct NonLocalMeansDifference {
  Floats out;
  Int3 offset;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const auto difference =
        static_cast<float>(v.values.nearest<Voxel>(at + offset) - v.values.read<Voxel>(at));
    out[at] = difference * difference;
  }
};

/// Non-local means, last stage: adds the voxel at `offset` to a weighted mean of differences.
template <typename Voxel>
struct NonLocalMeansAccumulate {
  Floats distances;
  Floats mean;
  Floats otherWeights;  ///< The sum of the weights so far, without the voxel's own weight of 1.
  Int3 offset;
  float sharpness = 0;  ///< 1 / strength^2, in stored numbers.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const float weight = ::expf(-sharpness * distances[at]);
    const auto difference =
        static_cast<float>(v.values.nearest<Voxel>(at + offset) - v.values.read<Voxel>(at));
    otherWeights[at] += weight;
    mean[at] += weight / (1 + otherWeights[at]) * (difference - mean[at]);
  }
};

}  // namespace vxs::kernels
