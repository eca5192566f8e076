#pragma once

#include <glm/vec3.hpp>

#include "volume/primitives/work.hpp"

namespace vxs {

/// A bit for each voxel. Copies share their bits.
struct Mask {
  Mask(Engine& engine, Int3 voxels) : size(voxels), words(engine, kernels::wordsOf(voxels)) {}

  kernels::MaskView view() const { return {words.view(), size}; }

  Int3 size;
  Field<kernels::Word> words;
};

/// The voxels that pass `test`, which takes about `cost` instructions.
template <typename Test>
Mask selectVoxels(const Work& work, Int3 size, const Test& test, const Operands& operands = {},
                  double cost = Work::kVoxelCost) {
  Mask mask(work.engine, size);
  work.run({kernels::Select<Test>{mask.view(), test}}, mask.words.size, kernels::kWordBits * cost,
           operands);
  return mask;
}

// These change `target` in place.
void invert(const Work& work, Mask& target);
void add(const Work& work, Mask& target, const Mask& other);
void remove(const Work& work, Mask& target, const Mask& other);
void intersect(const Work& work, Mask& target, const Mask& other);

/// The voxels of `box`, which may reach beyond the mask; there they are background.
Mask cropOrPad(const Work& work, const Mask& mask, const Box& box);

/// How distances are measured: by a spacing in any unit.
struct Ruler {
  explicit Ruler(const glm::dvec3& spacing);

  double finest;
  kernels::Metric metric;
};

/// Memory in which `squaredDistances` notes the site that is nearest to each voxel.
struct NearestSites {
  NearestSites(Engine& engine, Int3 size) : x(engine, size), y(engine, size), z(engine, size) {}

  kernels::NearestSitesView view() const { return {x.view(), y.view(), z.view()}; }

  Field<std::int16_t> x;
  Field<std::int16_t> y;
  Field<std::int16_t> z;
};

/// The squared distance to the nearest voxel of `sites`, in units of the finest spacing. It is
/// infinite if there is none.
Field<float> squaredDistances(const Work& work, const Mask& sites, const Ruler& ruler,
                              const kernels::NearestSitesView& nearest = {});

/// The two halves of that, for a volume that is first cut into slices and then across them.
Field<float> squaredDistancesInSlices(const Work& work, const Mask& sites, const Ruler& ruler);
void extendAcrossSlices(const Work& work, Field<float>& squared, const Ruler& ruler);

/// By a Euclidean ball, its surface included. Small balls work on the bits, and large ones through
/// distances, so the cost has a ceiling.
Mask dilate(const Work& work, Mask mask, const Ruler& ruler, double radius);
/// The volume's edge does not erode. `mask` is overwritten.
Mask erode(const Work& work, Mask mask, const Ruler& ruler, double radius);

}  // namespace vxs
