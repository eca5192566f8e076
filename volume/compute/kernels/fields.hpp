#pragma once

#include "volume/compute/kernels/access.hpp"

// Per-voxel kernels on float volumes (fields), for filters that round only their final result.
namespace vxs::kernels {

/// Converts stored numbers to floats and subtracts `base`, which keeps differences precise.
template <typename Voxel>
struct LoadField {
  Floats out;
  float base = 0;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    out[at] = static_cast<float>(v.values.read<Voxel>(at)) - base;
  }
};

/// The formula `factor * field + valueFactor * value + offset`, with the voxel's stored value.
struct FieldFormula {
  float factor = 1;
  float offset = 0;
  float valueFactor = 0;
  bool takeRoot = false;  ///< Whether to take the square root of the field first.
  float ceiling = HUGE_VALF;

  VXS_HOST_DEVICE float operator()(float field, float value) const {
    const float sum = factor * (takeRoot ? ::sqrtf(field) : field) + (valueFactor * value + offset);
    return sum > ceiling ? ceiling : sum;
  }
};

/// Writes the result of `formula` as a `Voxel`. Only floats may be made from float `values`.
template <typename Voxel>
struct StoreField {
  Floats in;
  FieldFormula formula;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    v.out.writeNumber(at, formula(in[at], v.values.number(at)));
  }
};

struct CorrelateAxis {
  enum class Writes { Sum, Square, AddedSquare };

  Floats in;
  Floats out;
  const float* weights = nullptr;
  int radius = 0;
  int axis = 0;
  bool mirrored = false;  ///< Mirror at the boundary. If false, the edge voxel repeats.
  Writes writes = Writes::Sum;

  /// Returns the new value of an output element that held `old`, according to `writes`.
  VXS_HOST_DEVICE float resultOf(float sum, const float& old) const {
    if (writes == Writes::Sum) return sum;
    return writes == Writes::Square ? sum * sum : old + sum * sum;
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t stride = linearIndex(alongAxis(axis, 1), in.size);
    const int here = at[axis];
    const int length = in.size[axis];
    const float* line = &in[at] - here * stride;
    float sum = 0;
    for (int tap = -radius; tap <= radius; ++tap) {
      const int index = mirrored ? mirrorIndex(here + tap, length) : clampIndex(here + tap, length);
      sum += weights[tap + radius] * line[index * stride];
    }
    out[at] = resultOf(sum, out[at]);
  }
};

/// Reduces a non-negative field to its maximum, stored as float bits. Runs once per voxel.
struct ReduceMax {
  Floats field;
  std::uint32_t* bits = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    raiseRarely(*bits, bitsOf(field[at]));
  }
};

}  // namespace vxs::kernels
