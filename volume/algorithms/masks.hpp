#pragma once

#include <glm/vec3.hpp>

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/bit_mask.hpp"
#include "volume/compute/kernels/distance_field.hpp"

namespace vxs {

/// A binary mask with one bit per voxel. Copies share the same memory.
struct Mask {
  Mask(Engine& engine, Int3 voxels) : size(voxels), words(engine, kernels::wordsOf(voxels)) {}

  kernels::MaskView view() const { return {words.view(), size}; }

  Int3 size;
  Field<kernels::Word> words;
};

/// Makes a mask of the voxels that pass `test`, which takes about `cost` instructions per voxel.
template <typename Test>
Mask selectVoxels(const ExecutionContext& context, Int3 size, const Test& test,
                  const Operands& operands = {}, double cost = ExecutionContext::kVoxelCost) {
  Mask mask(context.engine, size);
  context.run(kernels::Select<Test>{mask.view(), test}, mask.words.size, kernels::kWordBits * cost,
              operands);
  return mask;
}

Mask maskOfVoxel(const ExecutionContext& context, Int3 size, Int3 voxel);

// Boolean operations that change the mask `target` in place.
void invert(const ExecutionContext& context, Mask& target);
void add(const ExecutionContext& context, Mask& target, const Mask& other);
void remove(const ExecutionContext& context, Mask& target, const Mask& other);
void intersect(const ExecutionContext& context, Mask& target, const Mask& other);

/// Returns the part of `mask` in `box`. Where the box extends beyond the mask, the result is 0.
Mask cropOrPad(const ExecutionContext& context, const Mask& mask, const Box& box);

/// The voxel spacing, in any unit, as distance transforms need it: relative to the finest axis.
struct DistanceScale {
  explicit DistanceScale(const glm::dvec3& spacing);

  double finest;
  kernels::Metric metric;
};

/// Memory for the feature transform: `squaredDistances` records each voxel's nearest `sites` voxel.
struct NearestSites {
  NearestSites(Engine& engine, Int3 size) : x(engine, size), y(engine, size), z(engine, size) {}

  kernels::NearestSitesView view() const { return {x.view(), y.view(), z.view()}; }

  Field<std::int16_t> x;
  Field<std::int16_t> y;
  Field<std::int16_t> z;
};

/// Euclidean distance transform: the squared distance to the nearest voxel of `sites`, in units of
/// the finest spacing. It is infinite if `sites` is empty.
Field<float> squaredDistances(const ExecutionContext& context, const Mask& sites,
                              const DistanceScale& distanceScale,
                              const kernels::NearestSitesView& nearest = {});

/// `squaredDistances` in two stages for out-of-core runs: within each slice, and then along z.
Field<float> squaredDistancesInSlices(const ExecutionContext& context, const Mask& sites,
                                      const DistanceScale& distanceScale);
void extendAcrossSlices(const ExecutionContext& context, Field<float>& squared,
                        const DistanceScale& distanceScale);

/// Binary dilation by a Euclidean ball, its surface included. Small balls work on the mask's bits,
/// and large ones use the distance transform, so the cost is bounded for any radius.
Mask dilate(const ExecutionContext& context, Mask mask, const DistanceScale& distanceScale,
            double radius);
/// Binary erosion by a ball. Nothing erodes from the volume's border. `mask` is overwritten.
Mask erode(const ExecutionContext& context, Mask mask, const DistanceScale& distanceScale,
           double radius);

}  // namespace vxs
