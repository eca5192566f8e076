#include "volume/analysis/statistics.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "volume/algorithms/threshold.hpp"
#include "volume/compute/kernels/statistics.hpp"

namespace vxs {
namespace {

using kernels::Count;

static_assert(sizeof(Histogram::value_type) == sizeof(Count));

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

std::optional<ValueRange> valueRangeOf(const ExecutionContext& context, const State& seen,
                                       const LabelList& within) {
  const State state = seen.withOwnVoxels();
  if (state.isFloat()) {
    const kernels::ValueSums sums = valueSumsOf(context, imageWithin(context, state, within));
    return sums.valid > 0 ? std::optional(sums.range()) : std::nullopt;
  }
  const LevelRange levels = rangeOf(context, imageWithin(context, state, within));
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
  return context.reduction("label counts", Reductions::sum, [&] {
    Histogram counts(kMaxLevel + 1);
    for (const Layer& layer : state.labels.layers)
      Reductions::sum(counts, countLevels(context, {*layer.voxels, nullptr, {}}));
    counts[0] = 0;
    return counts;
  });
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

IntensityStatistics statisticsOfVoxels(std::int64_t voxels, const Grid& grid) {
  IntensityStatistics statistics;
  statistics.voxels = voxels;
  if (grid.spacingKnown)
    statistics.volumeMm3 =
        static_cast<double>(voxels) * grid.spacing.x * grid.spacing.y * grid.spacing.z;
  return statistics;
}

void setValues(IntensityStatistics& statistics, const LevelSums& sums, const ValueScale& scale) {
  statistics.hasValues = sums.valid > 0;
  if (!statistics.hasValues) return;
  const auto count = static_cast<double>(sums.valid);
  const auto scatter =
      static_cast<double>(sums.squares * sums.valid - __uint128_t{sums.sum} * sums.sum);
  statistics.mean = scale.value(static_cast<double>(sums.sum) / count);
  statistics.standardDeviation = std::sqrt(scatter) / count * scale.step;
  statistics.range = scale.values(sums.range);
}

namespace {

/// Like `statisticsOf`, but counts the image's own voxels.
IntensityStatistics ownStatisticsOf(const ExecutionContext& context, const State& state,
                                    const LabelList& labels) {
  const MaskedImage in = imageWithin(context, state, labels);
  IntensityStatistics statistics;
  const auto count = [&](std::int64_t voxels) {
    statistics = statisticsOfVoxels(voxels, state.labelGrid());
  };
  if (state.isFloat()) {
    const kernels::ValueSums sums = valueSumsOf(context, in);
    count(static_cast<std::int64_t>(sums.valid + sums.missing));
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
  count(moments[0] + moments[4]);
  setValues(statistics,
            LevelSums{static_cast<Count>(moments[0]), static_cast<Count>(moments[1]),
                      (static_cast<__uint128_t>(moments[2]) << kSplitOfSquares) + moments[3],
                      asRange(ends)},
            state.scale);
  return statistics;
}

}  // namespace

IntensityStatistics statisticsOf(const ExecutionContext& context, const State& state,
                                 const LabelList& labels) {
  const State own = state.withOwnVoxels();
  IntensityStatistics statistics = ownStatisticsOf(context, own, labels);
  if (own.isOnLabelGrid()) return statistics;
  const IntensityStatistics ofScan = ownStatisticsOf(context, state.focusedOn(kScanName), labels);
  statistics.voxels = ofScan.voxels;
  statistics.volumeMm3 = ofScan.volumeMm3;
  return statistics;
}

}  // namespace vxs
