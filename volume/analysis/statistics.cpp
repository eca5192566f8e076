#include "volume/analysis/statistics.hpp"

#include <fmt/format.h>

#include <numbers>
#include <numeric>
#include <utility>

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/padding.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/compute/kernels/statistics.hpp"
#include "volume/compute/kernels/value_statistics.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Sums;

static_assert(sizeof(Histogram::value_type) == sizeof(Count));

std::optional<double> volumeOf(double voxels, const Grid& grid) {
  if (!grid.spacingKnown) return std::nullopt;
  return voxels * grid.spacing.x * grid.spacing.y * grid.spacing.z;
}

/// Computes intensity statistics from the exact sums of the valid grey levels and of their squares.
IntensityStatistics intensityStatistics(Count voxels, Count missing, Count sum, __uint128_t squares,
                                        LevelRange levels, const State& state) {
  IntensityStatistics statistics{.voxels = static_cast<std::int64_t>(voxels),
                                 .volumeMm3 = volumeOf(static_cast<double>(voxels), state.grid),
                                 .range = {},
                                 .hasValues = voxels > missing};
  if (!statistics.hasValues) return statistics;
  const auto count = static_cast<double>(voxels - missing);
  const auto scatter = static_cast<double>(squares * (voxels - missing) - __uint128_t{sum} * sum);
  statistics.mean = state.scale.value(static_cast<double>(sum) / count);
  statistics.standardDeviation = std::sqrt(scatter) / count * state.scale.step;
  statistics.range = state.scale.values(levels);
  return statistics;
}

/// Empties the bins outside `valid`, and returns how many voxels they held.
std::int64_t dropMissing(Histogram& histogram, LevelRange valid) {
  std::int64_t missing = 0;
  for (const std::span<std::int64_t> bins :
       {std::span(histogram).first(valid.low), std::span(histogram).subspan(valid.high + 1)}) {
    for (std::int64_t& count : bins) missing += std::exchange(count, 0);
  }
  return missing;
}

/// Squared grey levels are summed in two parts, above and below this bit, so that neither sum
/// overflows 63 bits.
constexpr int kSplitOfSquares = 16;

/// Returns the count of valid voxels, the sum of their grey levels, the high and low parts of the
/// sum of their squares, and the count of missing voxels, which it drops from the histogram.
Reductions::Numbers momentsOf(Histogram& histogram, LevelRange valid) {
  Reductions::Numbers moments{0, 0, 0, 0, dropMissing(histogram, valid)};
  const LevelRange levels = occupiedLevels(histogram);
  for (std::int64_t level = levels.low; level <= levels.high; ++level) {
    const std::int64_t count = histogram[level];
    moments[0] += count;
    moments[1] += count * level;
    moments[2] += count * (level * level >> kSplitOfSquares);
    moments[3] += count * (level * level % (1 << kSplitOfSquares));
  }
  return moments;
}

IntensityStatistics intensityStatistics(const Reductions::Numbers& moments, LevelRange levels,
                                        const State& state) {
  const auto squares = (static_cast<__uint128_t>(moments[2]) << kSplitOfSquares) + moments[3];
  return intensityStatistics(moments[0] + moments[4], moments[4], moments[1], squares, levels,
                             state);
}

/// Encodes a range as (-low, high), so that slabs can be merged by taking maxima.
Reductions::Numbers asNumbers(LevelRange range) {
  return range.empty() ? Reductions::Numbers{-kMaxLevel, -1}
                       : Reductions::Numbers{-range.low, range.high};
}

LevelRange asRange(const Reductions::Numbers& ends) {
  return {static_cast<int>(-ends[0]), static_cast<int>(ends[1])};
}

Histogram countValidLevels(const ExecutionContext& context, const MaskedImage& in) {
  Histogram histogram = countLevels(context, in);
  dropMissing(histogram, in.valid);
  return histogram;
}

/// Runs `AccumulateLabelSums` on `labels`. Its value sums are meaningless for floats.
std::vector<Sums> sumsOf(const ExecutionContext& context, const State& state, const Voxels* labels,
                         std::int64_t first, std::int64_t count,
                         const kernels::ComponentsView& components) {
  const auto sums = Scratch<Sums>::zeroed(context.engine, count);
  const Grid& grid = state.grid;
  context.runReduction(
      kernels::AccumulateLabelSums{
          sums.address(), components, toTriple<float>(grid.spacing / grid.finestSpacing()),
          static_cast<kernels::Node>(first), static_cast<kernels::Node>(count)},
      kernels::wordsOf(grid.size), 50 * ExecutionContext::kWordCost,
      {state.isFloat() ? labels : state.intensities.get(), labels});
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

}  // namespace

std::string reductionName(std::string_view reduction, const MaskedImage& in) {
  return fmt::format("{} of {} in {}", reduction,
                     &in.intensities == in.labels ? "labels" : "values", fmt::join(in.within, ","));
}

Histogram countLevels(const ExecutionContext& context, const MaskedImage& in) {
  const LabelSet within(context.engine, in.within);
  return context.engine.countByLevel([&](void* table) {
    context.runReduction(kernels::CountLevels{within.filter(), static_cast<Count*>(table)},
                         kernels::wordsOf(in.intensities.size()), 2 * ExecutionContext::kWordCost,
                         {&in.intensities, in.labels});
  });
}

Histogram histogramOf(const ExecutionContext& context, const MaskedImage& in) {
  return context.reduction(reductionName("histogram", in), Reductions::sum,
                           [&] { return countValidLevels(context, in); });
}

LevelRange rangeOf(const ExecutionContext& context, const MaskedImage& in) {
  return asRange(context.reduction(reductionName("range", in), Reductions::max, [&] {
    return asNumbers(in.valid == kAllLevels
                         ? levelRange(context, in, context.own(in.intensities.size()))
                         : occupiedLevels(countValidLevels(context, in)));
  }));
}

std::optional<ValueRange> valueRangeOf(const ExecutionContext& context, const State& state,
                                       std::span<const Level> within) {
  if (state.isFloat()) {
    const kernels::ValueSums sums = valueSumsOf(context, state.image(within));
    return sums.valid > 0 ? std::optional(sums.range()) : std::nullopt;
  }
  const LevelRange levels = rangeOf(context, state.image(within));
  return levels.empty() ? std::nullopt : std::optional(state.scale.values(levels));
}

LevelRange occupiedLevels(const Histogram& histogram) {
  // Most bins are empty, so skip them in blocks: `memcmp` is several times as fast as a loop.
  static constexpr std::array<Histogram::value_type, 256> kEmpty{};
  constexpr int kStretch = kEmpty.size();
  const auto isEmptyFrom = [&](int level) {
    return std::equal(kEmpty.begin(), kEmpty.end(), histogram.begin() + level);
  };
  LevelRange levels{0, kMaxLevel};
  while (!levels.empty() && isEmptyFrom(levels.low)) levels.low += kStretch;
  if (levels.empty()) return {};
  while (isEmptyFrom(levels.high + 1 - kStretch)) levels.high -= kStretch;
  while (histogram[levels.low] == 0) ++levels.low;
  while (histogram[levels.high] == 0) --levels.high;
  return levels;
}

DisplayHistogram histogramForDisplay(const ExecutionContext& context, const State& state) {
  const State levels = quantised(context, state);
  Histogram counts = histogramOf(context, levels.image());
  if (occupiedLevels(counts).empty())
    counts = histogramOf(context, {*levels.intensities, nullptr, {}});
  return {levels.scale, std::move(counts)};
}

Histogram labelCounts(const ExecutionContext& context, const State& state) {
  if (state.labels) return histogramOf(context, {*state.labels, nullptr, {}});
  Histogram counts(kMaxLevel + 1);
  counts[0] = voxelCount(state.grid.size);
  return counts;
}

double estimateNoise(const ExecutionContext& context, const State& state) {
  constexpr double kSigmaPerMedian = 1.4826;
  constexpr double kVarianceOfResidual = 6 * 6 + 6;  // relative to the variance of the noise
  const double step =
      state.isFloat() ? quantisationOf(floatRangeOf(context, state.image()).bulk).step : 1;
  Histogram atMost = context.reduction("residuals", Reductions::sum, [&] {
    const VoxelsPtr values = quantised(context, state).intensities;
    return context.engine.countByLevel([&](void* table) {
      context.runReduction(kernels::CountResiduals{static_cast<Count*>(table)},
                           kernels::wordsOf(values->size()), 8 * ExecutionContext::kWordCost,
                           {values.get()});
    });
  });
  std::partial_sum(atMost.begin(), atMost.end(), atMost.begin());
  if (atMost.back() == 0) return 0;
  const auto median = std::ranges::upper_bound(atMost, atMost.back() / 2) - atMost.begin();
  return step * kSigmaPerMedian * static_cast<double>(median) / std::sqrt(kVarianceOfResidual);
}

IntensityStatistics statisticsOf(const ExecutionContext& context, const MaskedImage& in,
                                 const State& state) {
  if (in.intensities.isFloat()) {
    const kernels::ValueSums sums = valueSumsOf(context, in);
    IntensityStatistics statistics =
        intensityStatistics(sums.valid + sums.missing, sums.valid + sums.missing, 0, 0, {}, state);
    setValues(statistics, sums, state.scale);
    return statistics;
  }
  // Each measuring step keeps its reductions between slabs, so store moments, not a histogram.
  Histogram own;
  const Reductions::Numbers moments =
      context.reduction(reductionName("moments", in), Reductions::sum,
                        [&] { return momentsOf(own = countLevels(context, in), in.valid); });
  const Reductions::Numbers ends = context.reduction(
      reductionName("range", in), Reductions::max, [&] { return asNumbers(occupiedLevels(own)); });
  return intensityStatistics(moments, asRange(ends), state);
}

std::vector<RegionSums> accumulateLabelSums(const ExecutionContext& context, const State& state,
                                            std::int64_t first, std::int64_t count,
                                            const kernels::ComponentsView& components) {
  if (!state.labels) return std::vector<RegionSums>(count);
  std::vector<Sums> all = sumsOf(context, state, state.labels.get(), first, count, components);
  // Labels seldom cover missing voxels, so a second pass costs less than a test in the kernel.
  const auto coversPadding = [&](const Sums& sums) {
    return sums.voxels > 0 && intersection(levelsOf(sums), state.padding->valid) != levelsOf(sums);
  };
  if (state.padding && std::ranges::any_of(all, coversPadding)) {
    const std::vector<Sums> valid =
        sumsOf(context, state, labelsOfValidVoxels(state, context).get(), first, count, components);
    for (std::size_t i = 0; i < all.size(); ++i) takeValues(all[i], valid[i]);
  }
  for (const int shift = context.firstSlice(); Sums & own : all) {
    if (own.voxels == 0) continue;
    own.z += own.voxels * shift;
    own.lastZ += shift;
    own.firstZFlipped -= shift;
  }
  std::vector<RegionSums> regions(count);
  for (std::size_t i = 0; i < all.size(); ++i) regions[i].shape = all[i];
  if (!state.isFloat()) return regions;
  const std::vector<kernels::ValueSums> values =
      accumulateValueSums(context, *state.intensities, state.valid(), state.labels.get(),
                          {.components = components,
                           .first = static_cast<kernels::Node>(first),
                           .count = static_cast<kernels::Node>(count)});
  for (std::size_t i = 0; i < all.size(); ++i) regions[i].values = values[i];
  return regions;
}

void RegionSums::add(const RegionSums& more) {
  values.add(more.values);
  shape.missing += more.shape.missing;
  shape.include(
      more.shape, [](Count& target, Count amount) { target += amount; },
      [](std::uint32_t& target, std::uint32_t value) { target = std::max(target, value); });
}

LabelStatistics statisticsOf(const RegionSums& region, const State& state) {
  const Sums& sums = region.shape;
  const Grid& grid = state.grid;
  const auto unflipped = [](std::uint32_t flipped) {
    return kMaxLevel - static_cast<int>(flipped);
  };
  const Int3 first{unflipped(sums.firstXFlipped), unflipped(sums.firstYFlipped),
                   unflipped(sums.firstZFlipped)};
  const Int3 last{static_cast<int>(sums.lastX), static_cast<int>(sums.lastY),
                  static_cast<int>(sums.lastZ)};
  const double largestFace =
      grid.spacing.x * grid.spacing.y * grid.spacing.z / grid.finestSpacing();
  const double area = static_cast<double>(sums.area) / Sums::kAreaUnits * largestFace;
  using std::numbers::pi;
  const double diameter = std::cbrt(
      6 / pi *
      (static_cast<double>(sums.voxels) * grid.spacing.x * grid.spacing.y * grid.spacing.z));
  const auto ifKnown = [&](double inMillimetres) {
    return grid.spacingKnown ? std::optional(inMillimetres) : std::nullopt;
  };
  IntensityStatistics values = intensityStatistics(
      sums.voxels, sums.missing, sums.levels,
      (__uint128_t{sums.squaresHigh} << Sums::kLowBits) + sums.squaresLow, levelsOf(sums), state);
  if (region.values.valid + region.values.missing > 0)
    setValues(values, region.values, state.scale);
  return {.label = static_cast<Level>(sums.label),
          .values = values,
          .centroid =
              grid.position(glm::dvec3(sums.x, sums.y, sums.z) / static_cast<double>(sums.voxels)),
          .bounds = {first, last - first + Int3{1, 1, 1}},
          .areaMm2 = ifKnown(area),
          .equivalentDiameterMm = ifKnown(diameter),
          .sphericity = pi * diameter * diameter / area};
}

void LabelSums::add(const ExecutionContext& context, const State& part) {
  if (!part.labels) return;
  const int last = levelRange(context, {*part.labels, nullptr, {}}, wholeBox(part.grid.size)).high;
  for (const RegionSums& region : accumulateLabelSums(context, part, 0, last + 1)) {
    if (region.shape.voxels > 0) sums_[region.shape.label].add(region);
  }
}

void LabelSums::report(const State& whole, const StatisticsConsumer& consume) const {
  for (const auto& [label, region] : sums_) consume(statisticsOf(region, whole));
}

void measureLabels(const ExecutionContext& context, const State& state,
                   const StatisticsConsumer& consume) {
  LabelSums sums;
  sums.add(context, state);
  sums.report(state, consume);
}

Mask labelledVoxels(const ExecutionContext& context, const State& state) {
  return selectVoxels(context, state.grid.size, kernels::HasLevel{{1, kMaxLevel}, {}},
                      {state.labels.get()});
}

void measureComponents(const ExecutionContext& context, const State& state,
                       Connectivity connectivity, const StatisticsConsumer& consume) {
  const ConnectedComponents components(context, labelledVoxels(context, state), connectivity,
                                       state.labels.get());
  std::vector<RegionSums> all =
      accumulateLabelSums(context, state, 0, components.count(), components.view());
  std::ranges::stable_sort(all, [](const RegionSums& a, const RegionSums& b) {
    return std::tie(a.shape.label, b.shape.voxels) < std::tie(b.shape.label, a.shape.voxels);
  });
  for (const RegionSums& region : all) consume(statisticsOf(region, state));
}

}  // namespace vxs
