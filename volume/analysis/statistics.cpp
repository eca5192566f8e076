#include "volume/analysis/statistics.hpp"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/compute/kernels/statistics.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Sums;

static_assert(sizeof(Histogram::value_type) == sizeof(Count));

std::optional<double> volumeOf(double voxels, const Grid& grid) {
  if (!grid.spacingKnown) return std::nullopt;
  return voxels * grid.spacing.x * grid.spacing.y * grid.spacing.z;
}

/// Computes intensity statistics from the exact sums of the grey levels and of their squares.
IntensityStatistics intensityStatistics(Count voxels, Count sum, __uint128_t squares,
                                        LevelRange levels, const State& state) {
  if (voxels == 0) return {.volumeMm3 = volumeOf(0, state.grid), .range = {}};
  const auto count = static_cast<double>(voxels);
  const auto scatter = static_cast<double>(squares * voxels - __uint128_t{sum} * sum);
  return {.voxels = static_cast<std::int64_t>(voxels),
          .volumeMm3 = volumeOf(count, state.grid),
          .mean = state.scale.value(static_cast<double>(sum) / count),
          .standardDeviation = std::sqrt(scatter) / count * state.scale.step,
          .range = {state.scale.value(levels.low), state.scale.value(levels.high)}};
}

/// Squared grey levels are summed in two parts, above and below this bit, so that neither sum
/// overflows 63 bits.
constexpr int kSplitOfSquares = 16;

/// The count, the sum of the grey levels, and the high and low parts of the sum of their squares.
Reductions::Numbers momentsOf(const Histogram& histogram) {
  Reductions::Numbers moments(4);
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
  return intensityStatistics(moments[0], moments[1], squares, levels, state);
}

/// Encodes a range as (-low, high), so that slabs can be merged by taking maxima.
Reductions::Numbers asNumbers(LevelRange range) {
  return range.empty() ? Reductions::Numbers{-kMaxLevel, -1}
                       : Reductions::Numbers{-range.low, range.high};
}

LevelRange asRange(const Reductions::Numbers& ends) {
  return {static_cast<int>(-ends[0]), static_cast<int>(ends[1])};
}

/// Computes the histogram of the current slab, without its halo.
Histogram countLevels(const ExecutionContext& context, const MaskedImage& in) {
  const LabelSet within(context.engine, in.within);
  return context.engine.countByLevel([&](void* table) {
    context.runReduction(kernels::CountLevels{within.filter(), static_cast<Count*>(table)},
                         kernels::wordsOf(in.intensities.size()), 2 * ExecutionContext::kWordCost,
                         {&in.intensities, in.labels});
  });
}

/// Builds a key that is unique among the reductions of one step.
std::string nameOf(std::string_view reduction, const MaskedImage& in) {
  return fmt::format("{} of {} in {}", reduction,
                     &in.intensities == in.labels ? "labels" : "values", fmt::join(in.within, ","));
}

}  // namespace

Histogram histogramOf(const ExecutionContext& context, const MaskedImage& in) {
  return context.reduction(nameOf("histogram", in), Reductions::Merge::Sum,
                           [&] { return countLevels(context, in); });
}

LevelRange rangeOf(const ExecutionContext& context, const MaskedImage& in) {
  return asRange(context.reduction(nameOf("range", in), Reductions::Merge::Max, [&] {
    return asNumbers(levelRange(context, in, context.own(in.intensities.size())));
  }));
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

Histogram labelCounts(const ExecutionContext& context, const State& state) {
  if (state.labels) return histogramOf(context, {*state.labels, nullptr, {}});
  Histogram counts(kMaxLevel + 1);
  counts[0] = voxelCount(state.grid.size);
  return counts;
}

double estimateNoise(const ExecutionContext& context, const Voxels& values) {
  constexpr double kSigmaPerMedian = 1.4826;
  constexpr double kVarianceOfResidual = 6 * 6 + 6;  // relative to the variance of the noise
  Histogram atMost = context.reduction("residuals", Reductions::Merge::Sum, [&] {
    return context.engine.countByLevel([&](void* table) {
      context.runReduction(kernels::CountResiduals{static_cast<Count*>(table)},
                           kernels::wordsOf(values.size()), 8 * ExecutionContext::kWordCost,
                           {&values});
    });
  });
  std::partial_sum(atMost.begin(), atMost.end(), atMost.begin());
  if (atMost.back() == 0) return 0;
  const auto median = std::ranges::upper_bound(atMost, atMost.back() / 2) - atMost.begin();
  return kSigmaPerMedian * static_cast<double>(median) / std::sqrt(kVarianceOfResidual);
}

IntensityStatistics statisticsOf(const ExecutionContext& context, const MaskedImage& in,
                                 const State& state) {
  // Each measuring step keeps its reductions between slabs, so store moments, not a histogram.
  Histogram own;
  const Reductions::Numbers moments =
      context.reduction(nameOf("moments", in), Reductions::Merge::Sum,
                        [&] { return momentsOf(own = countLevels(context, in)); });
  const Reductions::Numbers ends = context.reduction(
      nameOf("range", in), Reductions::Merge::Max, [&] { return asNumbers(occupiedLevels(own)); });
  return intensityStatistics(moments, asRange(ends), state);
}

std::vector<Sums> accumulateLabelSums(const ExecutionContext& context, const State& state,
                                      std::int64_t first, std::int64_t count,
                                      const kernels::ComponentsView& components) {
  const auto sums = Scratch<Sums>::zeroed(context.engine, count);
  const Grid& grid = state.grid;
  context.runReduction(
      kernels::AccumulateLabelSums{
          sums.address(), components, toTriple<float>(grid.spacing / grid.finestSpacing()),
          static_cast<kernels::Node>(first), static_cast<kernels::Node>(count)},
      kernels::wordsOf(grid.size), 50 * ExecutionContext::kWordCost,
      {state.intensities.get(), state.labels.get()});
  std::vector<Sums> all = sums.read();
  for (const int shift = context.firstSlice(); Sums & own : all) {
    if (own.voxels == 0) continue;
    own.z += own.voxels * shift;
    own.lastZ += shift;
    own.firstZFlipped -= shift;
  }
  return all;
}

void add(Sums& sums, const Sums& more) {
  sums.include(
      more, [](Count& target, Count amount) { target += amount; },
      [](std::uint32_t& target, std::uint32_t value) { target = std::max(target, value); });
}

LabelStatistics statisticsOf(const Sums& sums, const State& state) {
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
  return {.label = static_cast<Level>(sums.label),
          .values = intensityStatistics(
              sums.voxels, sums.levels,
              (__uint128_t{sums.squaresHigh} << Sums::kLowBits) + sums.squaresLow,
              {unflipped(sums.minLevelFlipped), static_cast<int>(sums.maxLevel)}, state),
          .centroid =
              grid.position(glm::dvec3(sums.x, sums.y, sums.z) / static_cast<double>(sums.voxels)),
          .bounds = {first, last - first + Int3{1, 1, 1}},
          .areaMm2 = ifKnown(area),
          .equivalentDiameterMm = ifKnown(diameter),
          .sphericity = pi * diameter * diameter / area};
}

void LabelSums::add(const ExecutionContext& context, const State& part) {
  std::vector<Sums> all = accumulateLabelSums(context, part, 0, kMaxLevel + 1);
  for (const Sums& earlier : sums_) vxs::add(all[earlier.label], earlier);
  sums_.clear();
  std::ranges::copy_if(all, std::back_inserter(sums_), &Sums::voxels);
}

void LabelSums::report(const State& whole, const StatisticsConsumer& consume) const {
  for (const Sums& sums : sums_) consume(statisticsOf(sums, whole));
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
  const std::vector<Sums> all =
      accumulateLabelSums(context, state, 0, components.count(), components.view());
  std::vector<const Sums*> order;
  order.reserve(all.size());
  for (const Sums& sums : all) order.push_back(&sums);
  std::ranges::stable_sort(order, [](const Sums* a, const Sums* b) {
    return std::tie(a->label, b->voxels) < std::tie(b->label, a->voxels);
  });
  for (const Sums* sums : order) consume(statisticsOf(*sums, state));
}

}  // namespace vxs
