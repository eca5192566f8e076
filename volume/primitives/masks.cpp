#include "volume/primitives/masks.hpp"

#include <optional>

#include "volume/primitives/fields.hpp"

namespace vxs {
namespace {

using Rule = kernels::CombineMasks::Rule;

void combine(const Work& work, Mask& target, const Mask& other, Rule rule) {
  work.run({kernels::CombineMasks{target.view(), other.view(), rule}}, target.words.size,
           Work::kVoxelCost);
}

/// Splits a sphere into rows along x. Returns nothing if it is too large for `DilateByChords`.
std::optional<std::vector<kernels::Chord>> chordsOf(const kernels::Metric& metric,
                                                    float squaredRadius) {
  constexpr int kReach = kernels::DilateByChords::kLongestHalf;
  const auto holds = [&](Int3 offset) {
    return kernels::squaredLength(offset, metric) <= squaredRadius;
  };
  if (holds({kReach + 1, 0, 0}) || holds({0, kReach + 1, 0}) || holds({0, 0, kReach + 1}))
    return std::nullopt;
  std::vector<kernels::Chord> chords;
  for (int z = -kReach; z <= kReach; ++z) {
    for (int y = -kReach; y <= kReach; ++y) {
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

Field<float> distancesInRows(const Work& work, const Mask& sites, const Ruler& ruler,
                             const kernels::NearestSitesView& nearest) {
  Field<float> field(work.engine, sites.size);
  work.run({kernels::DistanceInRows{sites.view(), field.view(), ruler.metric.x, nearest.x}},
           sites.words.size, Work::kWordCost);
  return field;
}

void extend(const Work& work, Field<float>& field, const Ruler& ruler,
            std::initializer_list<int> axes, const kernels::NearestSitesView& nearest) {
  Field<float> spare(work.engine, field.size);
  const Field<kernels::DistanceInLines::Arc> stack(work.engine, field.size);
  for (const int axis : axes) {
    const kernels::Lines lines{field.size, axis};
    work.run({kernels::DistanceInLines{lines, field.view(), spare.view(), stack.view(),
                                       ruler.metric[axis], axis == 1 ? nearest.y : nearest.z}},
             lines.items(), 4 * Work::kVoxelCost * lines.length());
    std::swap(field, spare);
  }
}

}  // namespace

void invert(const Work& work, Mask& target) { combine(work, target, target, Rule::Invert); }
void add(const Work& work, Mask& target, const Mask& other) {
  combine(work, target, other, Rule::Add);
}
void remove(const Work& work, Mask& target, const Mask& other) {
  combine(work, target, other, Rule::Remove);
}
void intersect(const Work& work, Mask& target, const Mask& other) {
  combine(work, target, other, Rule::Intersect);
}

Mask cropOrPad(const Work& work, const Mask& mask, const Box& box) {
  Mask out(work.engine, box.size);
  work.run({kernels::ShiftMask{mask.view(), out.view(), box.origin}}, out.words.size,
           Work::kVoxelCost);
  return out;
}

Ruler::Ruler(const glm::dvec3& spacing)
    : finest(smallestOf(spacing)), metric(toTriple<float>(spacing * spacing / (finest * finest))) {}

Field<float> squaredDistances(const Work& work, const Mask& sites, const Ruler& ruler,
                              const kernels::NearestSitesView& nearest) {
  Field<float> field = distancesInRows(work, sites, ruler, nearest);
  extend(work, field, ruler, {1, 2}, nearest);
  return field;
}

Field<float> squaredDistancesInSlices(const Work& work, const Mask& sites, const Ruler& ruler) {
  Field<float> field = distancesInRows(work, sites, ruler, {});
  extend(work, field, ruler, {1}, {});
  return field;
}

void extendAcrossSlices(const Work& work, Field<float>& squared, const Ruler& ruler) {
  extend(work, squared, ruler, {2}, {});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it has the signature of `erode`.
Mask dilate(const Work& work, Mask mask, const Ruler& ruler, double radius) {
  // The slack keeps voxels on the surface inside, even if a file held the spacing as a float32.
  const auto limit =
      static_cast<float>(std::min(std::pow(radius / ruler.finest, 2) * (1 + 1e-6), 1e37));
  const auto chords = chordsOf(ruler.metric, limit);
  if (!chords) {
    const Field<float> distances = squaredDistances(work, mask, ruler);
    return selectVoxels(work, mask.size, kernels::IsAtMost{distances.view(), limit});
  }
  const Scratch<kernels::Chord> rows(work.engine, *chords);
  Mask out(work.engine, mask.size);
  work.run({kernels::DilateByChords{mask.view(), out.view(), rows.address(),
                                    static_cast<int>(rows.count())}},
           out.words.size, Work::kVoxelCost * static_cast<double>(rows.count()));
  return out;
}

Mask erode(const Work& work, Mask mask, const Ruler& ruler, double radius) {
  invert(work, mask);
  Mask out = dilate(work, mask, ruler, radius);
  invert(work, out);
  return out;
}

}  // namespace vxs
