#pragma once

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Registration works on pyramids of fields with values from 0 to 1, and NaN for missing voxels.
namespace vxs::kernels {

using Float3 = Triple<float>;

/// A voxel of a level counts as inside a mask if the mask covers more than this share of it.
inline constexpr float kLeastOfMask = 0.05F;

/// An affine map in single precision, by rows.
struct FloatAffine {
  std::array<std::array<float, 4>, 3> rows{};

  VXS_HOST_DEVICE Float3 operator()(const Float3& p) const {
    const auto row = [&](int i) {
      return rows[i][0] * p.x + rows[i][1] * p.y + rows[i][2] * p.z + rows[i][3];
    };
    return {row(0), row(1), row(2)};
  }
};

/// A value of a field and its derivatives along the three indices.
struct Interpolant {
  float value = 0;
  Float3 gradient;
};

/// The cell of a field that holds a point, for trilinear interpolation. It is computed in software,
/// because a GPU's texture unit has 8-bit weights, which the CPU would not match.
class TrilinearCell {
 public:
  /// A point outside the field moves to the nearest one inside.
  VXS_HOST_DEVICE TrilinearCell(const Float3& point, Int3 size) {
    int stride = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const auto last = static_cast<float>(size[axis] - 1);
      const float inside = point[axis] > 0 ? std::min(point[axis], last) : 0;
      const int low = std::min(static_cast<int>(inside), std::max(size[axis] - 2, 0));
      isInside_ = isInside_ && ::fabsf(inside - point[axis]) <= (size[axis] > 1 ? 1e-3F : 0.5F);
      shares_[axis] = inside - static_cast<float>(low);
      strides_[axis] = size[axis] > 1 ? stride : 0;
      first_ += low * stride;
      stride *= size[axis];
    }
  }

  /// Whether the point lies between the voxel centres, or within a field that is one voxel thick.
  VXS_HOST_DEVICE bool isInside() const { return isInside_; }

  /// The result is NaN if a corner is.
  VXS_HOST_DEVICE Interpolant in(const float* field) const {
    const auto [x, y, z] = shares_;
    std::array<float, 4> slopes{};
    std::array<float, 4> edges{};
    for (int i = 0; i < 4; ++i) {
      const float* edge = field + (first_ + i % 2 * strides_[1] + i / 2 * strides_[2]);
      slopes[i] = edge[strides_[0]] - edge[0];
      edges[i] = edge[0] + x * slopes[i];
    }
    const auto mix = [](float a, float b, float share) { return a + share * (b - a); };
    const float front = mix(edges[0], edges[1], y);
    const float back = mix(edges[2], edges[3], y);
    return {mix(front, back, z),
            {mix(mix(slopes[0], slopes[1], y), mix(slopes[2], slopes[3], y), z),
             mix(edges[1] - edges[0], edges[3] - edges[2], z), back - front}};
  }

 private:
  int first_ = 0;
  std::array<int, 3> strides_{};
  std::array<float, 3> shares_{};
  bool isInside_ = true;
};

/// Makes a level of a pyramid with a tent filter, from a finer level or else from `values`. A voxel
/// is missing if half of its weight is. Runs once per output voxel.
struct Downsample {
  Floats in;
  Floats out;
  Float3 start;  ///< The input index of the first output voxel.
  Float3 stride;
  Float3 reach;  ///< The tent's half-width in input voxels, at least 1.
  StoredRange valid = kFiniteFloats;
  StoredRange kept = kFiniteFloats;  ///< Numbers are clamped to this before they are averaged.
  float base = 0;
  float factor = 1;
  float fill = NAN;  ///< One more number that is missing.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Int3 size = in.elements != nullptr ? in.size : v.values.size;
    std::array<float, 3> centre{};
    std::array<int, 3> first{};
    std::array<int, 3> last{};
    for (int axis = 0; axis < 3; ++axis) {
      centre[axis] = start[axis] + stride[axis] * static_cast<float>(at[axis]);
      first[axis] = static_cast<int>(std::max(centre[axis] - reach[axis] + 1, 0.F));
      last[axis] = std::min(static_cast<int>(centre[axis] + reach[axis] - 1e-2F), size[axis] - 1);
    }
    const auto weightOf = [&](int axis, int index) {
      return reach[axis] - ::fabsf(static_cast<float>(index) - centre[axis]);
    };
    float sum = 0;
    float present = 0;
    float absent = 0;
    for (int z = first[2]; z <= last[2]; ++z) {
      for (int y = first[1]; y <= last[1]; ++y) {
        const float ofRow = weightOf(2, z) * weightOf(1, y);
        for (int x = first[0]; x <= last[0]; ++x) {
          const float number = in.elements != nullptr ? in[{x, y, z}] : v.values.number({x, y, z});
          const float weight = ofRow * weightOf(0, x);
          if (valid.contains(number) && number != fill) {
            sum += weight * ((std::min(std::max(number, kept.low), kept.high) - base) * factor);
            present += weight;
          } else {
            absent += weight;
          }
        }
      }
    }
    out[at] = present > absent ? sum / present : NAN;
  }
};

/// SplitMix64's mixing function.
VXS_HOST_DEVICE Count scrambled(Count bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
  return bits ^ bits >> 31;
}

/// Adds up a hash of each voxel's place and number. Runs once per line.
struct HashVoxels {
  Count* hash = nullptr;
  Lines lines;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& v) const {
    Count sum = 0;
    for (int along = 0; along < lines.length(); ++along) {
      const Int3 at = lines.voxel(item, along);
      const float number = v.values.number(at);
      sum += scrambled(static_cast<Count>(linearIndex(at, lines.size)) * 0x9E3779B97F4A7C15ULL +
                       (isFinite(number) ? bitsOf(number) : ~0U));
    }
    atomicFetchAdd(*hash, sum);
  }
};

}  // namespace vxs::kernels
