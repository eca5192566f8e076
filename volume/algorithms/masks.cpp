#include "volume/algorithms/masks.hpp"

#include <optional>

#include "volume/algorithms/fields.hpp"
#include "volume/compute/kernels/distance_transform.hpp"
#include "volume/compute/kernels/masks.hpp"

namespace vxs {
namespace {

using Rule = kernels::CombineMasks::Rule;

void combine(const ExecutionContext& context, Mask& target, const Mask& other, Rule rule) {
  context.run(kernels::CombineMasks{target.view(), other.view(), rule}, target.words.size,
              ExecutionContext::kVoxelCost);
}

/// Splits a sphere into rows along x. Returns nothing if it is too large for `DilateByChords`.
std::optional<std::vector<kernels::Chord>> chordsOf(const kernels::Metric& metric,
                                                    float squaredRadius) {
  constexpr int kMaxRadius = kernels::DilateByChords::kLongestHalf;
  const auto holds = [&](Int3 offset) {
    return kernels::squaredLength(offset, metric) <= squaredRadius;
  };
  if (holds({kMaxRadius + 1, 0, 0}) || holds({0, kMaxRadius + 1, 0}) ||
      holds({0, 0, kMaxRadius + 1}))
    return std::nullopt;
  std::vector<kernels::Chord> chords;
  for (int z = -kMaxRadius; z <= kMaxRadius; ++z) {
    for (int y = -kMaxRadius; y <= kMaxRadius; ++y) {
      int half = -1;
      while (holds({half + 1, y, z})) ++half;
      if (half >= 0) chords.push_back({y, z, half});
    }
  }
  std::ranges::stable_sort(chords, std::greater{}, &kernels::Chord::half);
  for (std::size_t i = 0; i < chords.size(); ++i)
    chords[i].spread = chords[i].half - (i + 1 < chords.size() ? chords[i + 1].half : 0);
  return chords;
}

Field<float> distancesInRows(const ExecutionContext& context, const Mask& sites,
                             const DistanceScale& distanceScale,
                             const kernels::NearestSitesView& nearest) {
  Field<float> field(context.engine, sites.size);
  context.run(
      kernels::DistanceInRows{sites.view(), field.view(), distanceScale.metric.x, nearest.x},
      sites.words.size, ExecutionContext::kWordCost);
  return field;
}

void extend(const ExecutionContext& context, Field<float>& field,
            const DistanceScale& distanceScale, std::initializer_list<int> axes,
            const kernels::NearestSitesView& nearest) {
  Field<float> spare(context.engine, field.size);
  const Field<kernels::DistanceInLines::Parabola> stack(context.engine, field.size);
  for (const int axis : axes) {
    const kernels::Lines lines{field.size, axis};
    context.run(
        kernels::DistanceInLines{lines, field.view(), spare.view(), stack.view(),
                                 distanceScale.metric[axis], axis == 1 ? nearest.y : nearest.z},
        lines.items(), 4 * ExecutionContext::kVoxelCost * lines.length());
    std::swap(field, spare);
  }
}

}  // namespace

Mask maskOfVoxel(const ExecutionContext& context, Int3 size, Int3 voxel) {
  Mask mask(context.engine, size);
  mask.words.memory.clear();
  const kernels::Word bit = 1U << voxel.x % kernels::kWordBits;
  context.engine.writeScratch(
      mask.words.memory.address() + linearIndex(kernels::wordOf(voxel), mask.words.size),
      std::as_bytes(std::span(&bit, 1)));
  return mask;
}

void invert(const ExecutionContext& context, Mask& target) {
  combine(context, target, target, Rule::Invert);
}
void add(const ExecutionContext& context, Mask& target, const Mask& other) {
  combine(context, target, other, Rule::Add);
}
void remove(const ExecutionContext& context, Mask& target, const Mask& other) {
  combine(context, target, other, Rule::Remove);
}
void intersect(const ExecutionContext& context, Mask& target, const Mask& other) {
  combine(context, target, other, Rule::Intersect);
}

Mask cropOrPad(const ExecutionContext& context, const Mask& mask, const Box& box) {
  Mask out(context.engine, box.size);
  context.run(kernels::ShiftMask{mask.view(), out.view(), box.origin}, out.words.size,
              ExecutionContext::kVoxelCost);
  return out;
}

DistanceScale::DistanceScale(const glm::dvec3& spacing)
    : finest(smallestOf(spacing)), metric(toTriple<float>(spacing * spacing / (finest * finest))) {}

Field<float> squaredDistances(const ExecutionContext& context, const Mask& sites,
                              const DistanceScale& distanceScale,
                              const kernels::NearestSitesView& nearest) {
  Field<float> field = distancesInRows(context, sites, distanceScale, nearest);
  extend(context, field, distanceScale, {1, 2}, nearest);
  return field;
}

Field<float> squaredDistancesInSlices(const ExecutionContext& context, const Mask& sites,
                                      const DistanceScale& distanceScale) {
  Field<float> field = distancesInRows(context, sites, distanceScale, {});
  extend(context, field, distanceScale, {1}, {});
  return field;
}

void extendAcrossSlices(const ExecutionContext& context, Field<float>& squared,
                        const DistanceScale& distanceScale) {
  extend(context, squared, distanceScale, {2}, {});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it has the signature of `erode`.
Mask dilate(const ExecutionContext& context, Mask mask, const DistanceScale& distanceScale,
            double radius) {
  // The slack keeps voxels on the surface inside, even if a file held the spacing as a float32.
  const auto limit =
      static_cast<float>(std::min(std::pow(radius / distanceScale.finest, 2) * (1 + 1e-6), 1e37));
  const auto chords = chordsOf(distanceScale.metric, limit);
  if (!chords) {
    const Field<float> distances = squaredDistances(context, mask, distanceScale);
    return selectVoxels(context, mask.size, kernels::IsAtMost{distances.view(), limit});
  }
  const Scratch<kernels::Chord> rows(context.engine, *chords);
  Mask out(context.engine, mask.size);
  context.run(kernels::DilateByChords{mask.view(), out.view(), rows.address(),
                                      static_cast<int>(rows.count())},
              out.words.size, ExecutionContext::kVoxelCost * static_cast<double>(rows.count()));
  return out;
}

Mask erode(const ExecutionContext& context, Mask mask, const DistanceScale& distanceScale,
           double radius) {
  invert(context, mask);
  Mask out = dilate(context, mask, distanceScale, radius);
  invert(context, out);
  return out;
}

}  // namespace vxs
