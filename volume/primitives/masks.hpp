#pragma once

#include <glm/vec3.hpp>

#include "volume/primitives/work.hpp"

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
Mask selectVoxels(const Work& work, Int3 size, const Test& test, const Operands& operands = {},
                  double cost = Work::kVoxelCost) {
  Mask mask(work.engine, size);
  work.run({kernels::Select<Test>{mask.view(), test}}, mask.words.size, kernels::kWordBits * cost,
           operands);
  return mask;
}

// Boolean operations that change the mask `target` in place.
void invert(const Work& work, Mask& target);
void add(const Work& work, Mask& target, const Mask& other);
void remove(const Work& work, Mask& target, const Mask& other);
void intersect(const Work& work, Mask& target, const Mask& other);

/// Returns the part of `mask` in `box`. Where the box extends beyond the mask, the result is 0.
Mask cropOrPad(const Work& work, const Mask& mask, const Box& box);

/// The voxel spacing, in any unit, as distance transforms need it: relative to the finest axis.
struct Ruler {
  explicit Ruler(const glm::dvec3& spacing);

  double finest;
  kernels::Metric metric;
};

/// Memory in which `squaredDistances` records each voxel's nearest site (the feature transform).
struct NearestSites {
  NearestSites(Engine& engine, Int3 size) : x(engine, size), y(engine, size), z(engine, size) {}

  kernels::NearestSitesView view() const { return {x.view(), y.view(), z.view()}; }

  Field<std::int16_t> x;
  Field<std::int16_t> y;
  Field<std::int16_t> z;
};

/// Euclidean distance transform: the squared distance to the nearest voxel of `sites`, in units of
/// the finest spacing. It is infinite if `sites` is empty.
Field<float> squaredDistances(const Work& work, const Mask& sites, const Ruler& ruler,
                              const kernels::NearestSitesView& nearest = {});

/// `squaredDistances` in two stages for out-of-core runs: within each slice, and then along z.
Field<float> squaredDistancesInSlices(const Work& work, const Mask& sites, const Ruler& ruler);
void extendAcrossSlices(const Work& work, Field<float>& squared, const Ruler& ruler);

/// Binary dilation by a Euclidean ball, its surface included. Small balls work on the mask's bits,
/// and large ones use the distance transform, so the cost is bounded for any radius.
Mask dilate(const Work& work, Mask mask, const Ruler& ruler, double radius);
/// Binary erosion by a ball. Nothing erodes from the volume's border. `mask` is overwritten.
Mask erode(const Work& work, Mask mask, const Ruler& ruler, double radius);

}  // namespace vxs
