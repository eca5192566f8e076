#include "volume/analysis/label_statistics.hpp"

#include <numbers>

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/layers.hpp"
#include "volume/algorithms/padding.hpp"
#include "volume/algorithms/sampling.hpp"
#include "volume/analysis/extra_statistics.hpp"
#include "volume/analysis/surface_area.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/compute/kernels/statistics.hpp"
#include "volume/compute/kernels/value_statistics.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Node;
using kernels::Sums;

/// Runs `AccumulateLabelSums`. `values` are grey levels on the labels' grid.
std::vector<Sums> sumsOf(const ExecutionContext& context, const Grid& grid, const Voxels& values,
                         const Voxels& layer, const Regions& regions) {
  const auto sums = Scratch<Sums>::zeroed(context.engine, regions.count);
  context.runReduction(
      kernels::AccumulateLabelSums{
          sums.address(), regions.components, toTriple<float>(grid.spacing / grid.finestSpacing()),
          static_cast<Node>(regions.first), static_cast<Node>(regions.count)},
      kernels::wordsOf(grid.size), 50 * ExecutionContext::kWordCost, {&values, &layer});
  return sums.read();
}

LevelRange levelsOf(const Sums& sums) {
  return {kMaxLevel - static_cast<int>(sums.minLevelFlipped), static_cast<int>(sums.maxLevel)};
}

/// Replaces the grey level sums of `all` with those of its valid voxels, and keeps the shape's.
void takeValues(Sums& all, const Sums& valid) {
  all.missing = all.voxels - valid.voxels;
  std::tie(all.levels, all.squaresLow, all.squaresHigh, all.maxLevel, all.minLevelFlipped) =
      std::tie(valid.levels, valid.squaresLow, valid.squaresHigh, valid.maxLevel,
               valid.minLevelFlipped);
}

/// The shapes of the regions, with the sums of the valid grey levels of the image in focus.
std::vector<Sums> sumsWithLevels(const ExecutionContext& context, const State& state,
                                 const Voxels& layer, const Regions& regions) {
  std::vector<Sums> all = sumsOf(context, state.labelGrid(), *state.intensities, layer, regions);
  // Labels seldom cover missing voxels, so a second pass costs less than a test in the kernel.
  const auto coversPadding = [&](const Sums& sums) {
    return sums.voxels > 0 && intersection(levelsOf(sums), state.padding->valid) != levelsOf(sums);
  };
  if (state.padding && std::ranges::any_of(all, coversPadding)) {
    const std::vector<Sums> valid = sumsOf(context, state.labelGrid(), *state.intensities,
                                           *labelsOfValidVoxels(state, &layer, context), regions);
    for (std::size_t i = 0; i < all.size(); ++i) takeValues(all[i], valid[i]);
  }
  return all;
}

/// Gives each region that holds no voxel centre of the image the voxel at its centroid.
void fallBackOnCentroids(const ExecutionContext& context, const State& state, Peak peak,
                         std::vector<RegionSums>& all) {
  std::vector<RegionSums*> empty;
  std::vector<Int3> voxels;
  for (RegionSums& region : all) {
    if (region.shape.voxels == 0 || region.values.valid + region.values.missing > 0) continue;
    region.values.missing = 1;
    if (const auto voxel = voxelOf(state, statisticsOf(region, state).centroid)) {
      empty.push_back(&region);
      voxels.push_back(*voxel);
    }
  }
  const std::vector<float> numbers = numbersAt(context, *state.intensities, voxels);
  const std::vector<float> means =
      peak == Peak::Find ? ballMeansAt(context, state, voxels) : numbers;
  for (std::size_t i = 0; i < empty.size(); ++i) {
    if (!state.valid().contains(numbers[i])) continue;
    empty[i]->values = kernels::ValueSums::of(numbers[i]);
    if (peak == Peak::Find) empty[i]->peakKey = kernels::keyOf(means[i]);
  }
}

}  // namespace

std::optional<double> LabelStatistics::total() const {
  if (!values.hasValues || !values.volumeMm3) return std::nullopt;
  return values.mean * *values.volumeMm3 / 1000;
}

std::vector<RegionSums> accumulateLabelSums(const ExecutionContext& context, const State& seen,
                                            const Voxels& layer, const Regions& regions) {
  const State state = seen.withOwnVoxels();
  const VoxelMapping mapping(context, state, state.labelGrid());
  const bool isMapped = !state.isOnLabelGrid();
  const bool hasLevels = !state.isFloat() && !isMapped;
  std::vector<RegionSums> all;
  all.reserve(regions.count);
  for (Sums& own : hasLevels ? sumsWithLevels(context, state, layer, regions)
                             : sumsOf(context, state.labelGrid(), layer, layer, regions)) {
    const int shift = own.voxels > 0 ? context.firstSlice() : 0;
    own.z += own.voxels * shift;
    own.lastZ += shift;
    own.firstZFlipped -= shift;
    all.push_back({own});
  }
  const kernels::SumOwners owners{.components = regions.components,
                                  .first = static_cast<Node>(regions.first),
                                  .count = static_cast<Node>(regions.count),
                                  .isMapped = isMapped,
                                  .toLabels = mapping.map()};
  if (const kernels::FaceAreas faceAreas = faceAreasFor(state.labelGrid().spacing);
      faceAreas.thickAxis >= 0) {
    const auto areas = Scratch<Count>::zeroed(context.engine, regions.count);
    kernels::SumOwners onLabels = owners;
    onLabels.isMapped = false;
    context.runReduction(kernels::AccumulateAreas{areas.address(), onLabels, faceAreas},
                         kernels::wordsOf(layer.size()), 20 * ExecutionContext::kWordCost,
                         {nullptr, &layer});
    for (std::size_t i = 0; const Count area : areas.read()) all[i++].shape.area = area;
  }
  if (!hasLevels) {
    const auto values =
        accumulateValueSums(context, *state.intensities, state.valid(), &layer, owners);
    for (std::size_t i = 0; i < all.size(); ++i) all[i].values = values[i];
  }
  const Peak peak =
      regions.peak == Peak::Find && !peakBallOf(state.grid).empty() ? Peak::Find : Peak::Skip;
  if (peak == Peak::Find) {
    const auto keys = findPeakKeys(context, state, layer, owners);
    for (std::size_t i = 0; i < all.size(); ++i) all[i].peakKey = keys[i];
  }
  if (isMapped) fallBackOnCentroids(context, state, peak, all);
  return all;
}

int haloOfSums(const Grid& grid, Peak peak) {
  const std::vector<Int3> ball = peak == Peak::Find ? peakBallOf(grid) : std::vector<Int3>{};
  const kernels::FaceAreas areas = faceAreasFor(grid.spacing);
  return std::max({kernels::BoundaryFace::kRadius, ball.empty() ? 0 : ball.back().z,
                   areas.thickAxis == 2 ? 0 : areas.widestTerrace + 1});
}

void RegionSums::add(const RegionSums& more) {
  values.add(more.values);
  peakKey = std::max(peakKey, more.peakKey);
  shape.missing += more.shape.missing;
  shape.include(
      more.shape, [](Count& target, Count amount) { target += amount; },
      [](std::uint32_t& target, std::uint32_t value) { target = std::max(target, value); });
}

LabelStatistics statisticsOf(const RegionSums& region, const State& state) {
  const Sums& sums = region.shape;
  const ValueScale& scale = state.own().scale;
  const Grid& grid = state.labelGrid();
  const auto unflipped = [](std::uint32_t flipped) {
    return kMaxLevel - static_cast<int>(flipped);
  };
  const Int3 first{unflipped(sums.firstXFlipped), unflipped(sums.firstYFlipped),
                   unflipped(sums.firstZFlipped)};
  const Int3 last{static_cast<int>(sums.lastX), static_cast<int>(sums.lastY),
                  static_cast<int>(sums.lastZ)};
  const double area = areaOfSum(sums.area, grid.spacing);
  using std::numbers::pi;
  const double diameter = std::cbrt(
      6 / pi *
      (static_cast<double>(sums.voxels) * grid.spacing.x * grid.spacing.y * grid.spacing.z));
  const auto ifKnown = [&](double inMillimetres) {
    return grid.spacingKnown ? std::optional(inMillimetres) : std::nullopt;
  };
  IntensityStatistics values = statisticsOfVoxels(static_cast<std::int64_t>(sums.voxels), grid);
  if (region.values.valid + region.values.missing > 0) {
    setValues(values, region.values, scale);
  } else {
    setValues(values,
              LevelSums{sums.voxels - sums.missing, sums.levels,
                        (__uint128_t{sums.squaresHigh} << Sums::kLowBits) + sums.squaresLow,
                        levelsOf(sums)},
              scale);
  }
  return {.label = static_cast<Level>(sums.label),
          .values = values,
          .centroid =
              grid.position(glm::dvec3(sums.x, sums.y, sums.z) / static_cast<double>(sums.voxels)),
          .bounds = {first, last - first + Int3{1, 1, 1}},
          .areaMm2 = ifKnown(area),
          .equivalentDiameterMm = ifKnown(diameter),
          .sphericity = pi * diameter * diameter / area,
          .peak = region.peakKey != 0
                      ? std::optional(scale.value(kernels::floatOfKey(region.peakKey)))
                      : std::nullopt};
}

void LabelSums::add(const ExecutionContext& context, const State& part) {
  for (const auto& [voxels, labels] : part.labels.layers) {
    if (labels.empty()) continue;
    for (const RegionSums& region :
         accumulateLabelSums(context, part, *voxels,
                             {labels.front(), labels.back() - labels.front() + 1, {}, peak_})) {
      if (region.shape.voxels > 0) sums_[static_cast<Level>(region.shape.label)].add(region);
    }
  }
}

void LabelSums::report(const State& whole, const StatisticsConsumer& consume) const {
  std::map<LabelNumber, const RegionSums*> byNumber;
  for (const auto& [label, region] : sums_) byNumber[numberOf(label, whole.labelStyles)] = &region;
  for (const auto& [number, region] : byNumber) consume(statisticsOf(*region, whole));
}

void measureLabels(const ExecutionContext& context, const State& state,
                   const StatisticsConsumer& consume, const Extras& extras) {
  std::map<LabelNumber, LabelStatistics> byNumber;
  for (const auto& [voxels, labels] : state.labels.layers) {
    if (labels.empty()) continue;
    for (const LabelStatistics& row :
         measureRegions(context, state, *voxels,
                        {labels.front(), labels.back() - labels.front() + 1}, extras)) {
      if (row.values.voxels > 0) byNumber[numberOf(row.label, state.labelStyles)] = row;
    }
  }
  for (const auto& [number, row] : byNumber) consume(row);
}

void measureOverlaps(const ExecutionContext& context, const State& state,
                     const StatisticsConsumer& consume) {
  if (state.labels.layers.size() < 2) return;
  LabelSums sums;
  for (const Layer& layer : state.labels.layers) {
    const Mask others = maskOf(context, state, differenceOf(state.labels.all(), layer.labels));
    State shared = state;
    shared.labels = {{{labelsWithin(context, *layer.voxels, others), layer.labels}}};
    sums.add(context, shared);
  }
  sums.report(state, consume);
}

Mask labelledVoxels(const ExecutionContext& context, const Voxels& layer) {
  return selectVoxels(context, layer.size(), kernels::HasLevel{{1, kMaxLevel}, {}}, {&layer});
}

void measureComponents(const ExecutionContext& context, const State& state,
                       Connectivity connectivity, const StatisticsConsumer& consume,
                       const Extras& extras) {
  std::vector<LabelStatistics> all;
  for (const Layer& layer : state.labels.layers) {
    const ConnectedComponents components(context, labelledVoxels(context, *layer.voxels),
                                         connectivity, layer.voxels.get());
    all.reserve(all.size() + components.count());
    measureEachComponent(context, state, *layer.voxels, components, extras,
                         [&](const LabelStatistics& row) { all.push_back(row); });
  }
  std::vector<std::tuple<Level, std::int64_t, std::size_t>> order;
  order.reserve(all.size());
  for (const LabelStatistics& row : all)
    order.emplace_back(row.label, -row.values.voxels, order.size());
  std::ranges::sort(order);
  for (const auto& [label, size, index] : order) consume(all[index]);
}

}  // namespace vxs
