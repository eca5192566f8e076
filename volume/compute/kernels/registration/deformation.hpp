#pragma once

#include "volume/compute/kernels/registration/pyramid.hpp"
#include "volume/model/transform.hpp"

// The kernels of deformable registration. Each runs once per voxel of a level of the fixed image.
namespace vxs::kernels {

/// A displacement field in voxels of its own grid, with a field for each axis.
struct VectorField {
  std::array<float*, 3> axes{};
  Int3 size;

  VXS_HOST_DEVICE Float3 at(const Float3& point) const {
    const TrilinearCell cell(point, size);
    return {cell.in(axes[0]).value, cell.in(axes[1]).value, cell.in(axes[2]).value};
  }
  VXS_HOST_DEVICE Float3 displaced(Int3 at) const {
    const std::int64_t i = linearIndex(at, size);
    return {static_cast<float>(at.x) + axes[0][i], static_cast<float>(at.y) + axes[1][i],
            static_cast<float>(at.z) + axes[2][i]};
  }
};

/// Six fields, which in turn hold the terms of the local moments, their sums, and the forces.
using WorkFields = std::array<float*, 6>;

/// Warps the moving image, and writes the terms 1, f, m, f², m² and f m where both have a value.
struct WarpAndMultiply {
  Floats fixed;
  Floats moving;
  FloatAffine toMoving;
  VectorField field;
  float* warped = nullptr;
  WorkFields terms{};

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t i = linearIndex(at, fixed.size);
    const TrilinearCell cell(toMoving(field.displaced(at)), moving.size);
    const float value = cell.in(moving.elements).value;
    const bool counts = cell.isInside() && isFinite(value + fixed.elements[i]);
    warped[i] = counts ? value : NAN;
    // Values about the middle of their range lose fewer digits in the variances.
    const float f = counts ? fixed.elements[i] - 0.5F : 0;
    const float m = counts ? value - 0.5F : 0;
    const std::array<float, 6> own{counts ? 1.F : 0, f, m, f * f, m * m, f * m};
    for (int k = 0; k < 6; ++k) terms[k][i] = own[k];
  }
};

/// Replaces the local sums with the gradient of the squared local correlation, in the first three
/// fields, and the trace of its Gauss-Newton Hessian, in the fourth. Both use the mean of the two
/// images' normalised gradients, as efficient second-order minimisation does.
struct FindForces {
  /// The variance below which a window counts as flat.
  static constexpr float kFlat = 1e-5F;

  Floats fixed;
  Floats warped;
  Floats mask;
  WorkFields sums{};
  Float3 voxelsPerUnit;  ///< Forces are per unit of length, so that voxels need not be cubes.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t i = linearIndex(at, fixed.size);
    std::array<float, 4> force{};
    if (isFinite(warped.elements[i]) && (mask.elements == nullptr || mask[at] > kLeastOfMask)) {
      const float each = 1 / sums[0][i];
      const float meanF = sums[1][i] * each;
      const float meanM = sums[2][i] * each;
      const float perF = 1 / ::sqrtf(std::max(sums[3][i] * each - meanF * meanF, 0.F) + kFlat);
      const float perM = 1 / ::sqrtf(std::max(sums[4][i] * each - meanM * meanM, 0.F) + kFlat);
      const float r = (sums[5][i] * each - meanF * meanM) * perF * perM;
      const float signedPerF = r < 0 ? -perF : perF;
      const float residual = (fixed.elements[i] - 0.5F - meanF) * signedPerF -
                             (warped.elements[i] - 0.5F - meanM) * perM;
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t stride = linearIndex(alongAxis(axis, 1), fixed.size);
        const std::int64_t back = at[axis] > 0 ? i - stride : i;
        const std::int64_t forth = at[axis] + 1 < fixed.size[axis] ? i + stride : i;
        const float rise = (fixed.elements[forth] - fixed.elements[back]) * signedPerF +
                           (warped.elements[forth] - warped.elements[back]) * perM;
        const float slope = isFinite(rise) ? rise * 0.25F * voxelsPerUnit[axis] : 0;
        force[axis] = r * r * residual * slope;
        force[3] += r * r * slope * slope;
      }
    }
    for (int k = 0; k < 4; ++k) sums[k][i] = force[k];
  }
};

/// Takes a damped Gauss-Newton step from the smoothed forces, and replaces them with the field
/// composed with that step. Steps are shorter than a voxel and smooth, so each is invertible.
struct ComposeStep {
  VectorField field;
  WorkFields forces{};
  Float3 voxelsPerUnit;
  float gain = 1;
  float damping = 0;
  float longest = 0;  ///< In units of length.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t i = linearIndex(at, field.size);
    const Float3 force{forces[0][i], forces[1][i], forces[2][i]};
    const float stiffness = (forces[3][i] + damping) / gain;
    const float squared = force.x * force.x + force.y * force.y + force.z * force.z;
    const float factor = 1 / ::sqrtf(stiffness * stiffness + squared / (longest * longest));
    const auto stepOf = [&](int axis) { return factor * force[axis] * voxelsPerUnit[axis]; };
    const auto placeOf = [&](int axis) { return static_cast<float>(at[axis]) + stepOf(axis); };
    const Float3 there = field.at({placeOf(0), placeOf(1), placeOf(2)});
    for (int axis = 0; axis < 3; ++axis) forces[axis][i] = stepOf(axis) + there[axis];
  }
};

/// Carries a field to a finer level, whose voxels are `ratio` times as large.
struct RefineField {
  VectorField coarse;
  VectorField fine;
  Float3 ratio;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const auto along = [&](int axis) {
      return (static_cast<float>(at[axis]) + 0.5F) * ratio[axis] - 0.5F;
    };
    const Float3 there = coarse.at({along(0), along(1), along(2)});
    for (int axis = 0; axis < 3; ++axis)
      fine.axes[axis][linearIndex(at, fine.size)] = there[axis] / ratio[axis];
  }
};

/// Counts, and marks with 1, the voxels whose Jacobian determinant, by forward or backward
/// differences, is not positive. Central differences can miss a fold between two neighbours.
struct CountFolds {
  VectorField field;
  Count* count = nullptr;
  float* marks = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t here = linearIndex(at, field.size);
    marks[here] = 0;
    for (int side = -1; side <= 1; side += 2) {
      std::array<std::array<float, 3>, 3> j{};
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t there =
            linearIndex(clampIndex(at + alongAxis(axis, side), field.size), field.size);
        for (int k = 0; k < 3; ++k)
          j[axis][k] = static_cast<float>(side) * (field.axes[k][there] - field.axes[k][here]);
        j[axis][axis] += 1;
      }
      if (j[0][0] * (j[1][1] * j[2][2] - j[1][2] * j[2][1]) +
              j[0][1] * (j[1][2] * j[2][0] - j[1][0] * j[2][2]) +
              j[0][2] * (j[1][0] * j[2][1] - j[1][1] * j[2][0]) >
          0)
        continue;
      atomicFetchAdd(*count, 1);
      marks[here] = 1;
      return;
    }
  }
};

/// Replaces a field with a smoothed copy where the blurred marks of its folds are at least `full`,
/// and fades that out around them.
struct SmoothNearFolds {
  VectorField field;
  VectorField smoothed;
  const float* marks = nullptr;
  float full = 1;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t i = linearIndex(at, field.size);
    const float share = std::min(marks[i] / full, 1.F);
    for (int axis = 0; axis < 3; ++axis)
      field.axes[axis][i] += share * (smoothed.axes[axis][i] - field.axes[axis][i]);
  }
};

/// Converts a field to vectors in the patient.
struct PackField {
  VectorField field;
  FloatAffine toPatient;  ///< It must have no translation.
  Displacement* out = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    const std::int64_t i = linearIndex(at, field.size);
    const Float3 vector = toPatient({field.axes[0][i], field.axes[1][i], field.axes[2][i]});
    out[i] = {vector.x, vector.y, vector.z};
  }
};

}  // namespace vxs::kernels
