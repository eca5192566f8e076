#pragma once

#include <glm/vec3.hpp>

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/separable.hpp"

namespace vxs {

namespace kernels {
struct FieldFormula;
struct GradientMagnitude;
}  // namespace kernels

template <typename Number>
kernels::Triple<Number> toTriple(const glm::dvec3& vector) {
  return {static_cast<Number>(vector.x), static_cast<Number>(vector.y),
          static_cast<Number>(vector.z)};
}

/// Samples of a Gaussian that sum to 1.
std::vector<float> gaussianWeights(double sigma, int radius);
SeparableKernel gaussianKernel(const glm::dvec3& sigma, Int3 radius);
SeparableKernel boxKernel(Int3 radius);

/// Converts the stored numbers of `values` to floats, and subtracts `base`.
Field<float> loadField(const ExecutionContext& context, const Voxels& values, double base);

/// Makes a volume of `type` by applying `formula` to `field` and to `values`, which may be null.
VoxelsPtr storeField(const ExecutionContext& context, const Field<float>& field, VoxelType type,
                     const kernels::FieldFormula& formula, const Voxels* values = nullptr);

enum class Edges { Repeated, Mirrored };

/// Correlates `field` along each axis, with weights of any sign. `spare` is overwritten.
void correlate(const ExecutionContext& context, Field<float>& field, Field<float>& spare,
               const SeparableKernel& kernel, Edges edges = Edges::Repeated);

/// Returns some slices of the correlation of `in`, with the same values whichever they are.
Field<float> correlatedSlices(const ExecutionContext& context, const kernels::Floats& in,
                              Slices slices, const SeparableKernel& kernel);
/// `slices` with a margin on both sides, within a volume of `depth` slices.
Slices widened(Slices slices, int margin, int depth);

/// Smooths `values` with a separable kernel, and keeps their type.
VoxelsPtr convolve(const ExecutionContext& context, const Voxels& values,
                   const SeparableKernel& kernel);

/// Returns the maximum of a field, which must have no negative element.
float maxOfField(const ExecutionContext& context, const Field<float>& field);

/// Minimum or maximum filter (greyscale erosion or dilation) over a box of `radius`. The number of
/// passes grows with the logarithm of the radius.
VoxelsPtr minMaxFilter(const ExecutionContext& context, VoxelsPtr values, Int3 radius, bool isMax);

/// Computes `gradient` for any radius and type: in one pass where the engine has an optimised
/// version of that kernel, and otherwise axis by axis.
VoxelsPtr gradientMagnitude(const ExecutionContext& context, const Voxels& values,
                            const kernels::GradientMagnitude& gradient);

}  // namespace vxs
