#include "volume/analysis/value_statistics.hpp"

#include <cstring>

#include "volume/analysis/statistics.hpp"
#include "volume/compute/kernels/floats.hpp"
#include "volume/compute/kernels/value_statistics.hpp"

namespace vxs {
namespace {

using kernels::ValueSums;

Reductions::Numbers packed(const ValueSums& sums) {
  Reductions::Numbers numbers(sizeof(sums) / sizeof(std::int64_t));
  std::memcpy(numbers.data(), &sums, sizeof(sums));
  return numbers;
}

ValueSums unpacked(const Reductions::Numbers& numbers) {
  ValueSums sums{};
  std::memcpy(&sums, numbers.data(), sizeof(sums));
  return sums;
}

void mergeValueSums(Reductions::Numbers& latest, const Reductions::Numbers& earlier) {
  ValueSums sums = unpacked(latest);
  sums.add(unpacked(earlier));
  latest = packed(sums);
}

struct CoarseBin {
  ValueRange values;
  std::int64_t count = 0;
};

/// Lists the occupied bins of a histogram of `WriteCoarseKeys`, clipped to the range `all`. Values
/// near the limits of a float stand for "no data" however many they are, and are left out.
std::vector<CoarseBin> occupiedBins(const Histogram& counts, const ValueRange& all) {
  constexpr double kNoData = 1e30;
  constexpr int kShift = kernels::WriteCoarseKeys::kShift;
  std::vector<CoarseBin> bins;
  for (std::uint32_t key = 1; key < counts.size(); ++key) {
    if (counts[key] == 0) continue;
    const double low = kernels::floatOfKey(key << kShift);
    const double high = kernels::floatOfKey(((key + 1) << kShift) - 1);
    if (std::abs(low) < kNoData)
      bins.push_back({{std::max(low, all.low), std::min(high, all.high)}, counts[key]});
  }
  return bins;
}

/// The range from the 0.5 to the 99.5 percentile, with at least one voxel dropped at each end.
/// Zeros are inside it but do not count, as they are the background of most sparse maps.
ValueRange coreOf(std::vector<CoarseBin> bins) {
  const bool hasZeros = std::erase_if(bins, [](const CoarseBin& bin) {
                          return std::abs(bin.values.middle()) < FLT_MIN;
                        }) > 0;
  std::int64_t total = 0;
  for (const CoarseBin& bin : bins) total += bin.count;
  const std::int64_t dropped = total > 2 ? std::max<std::int64_t>(total / 200, 1) : 0;
  ValueRange core = hasZeros ? ValueRange{} : ValueRange{HUGE_VAL, -HUGE_VAL};
  for (std::int64_t before = 0; const auto& [values, count] : bins) {
    if (before + count > dropped && before < total - dropped)
      core = {std::min(core.low, values.low), std::max(core.high, values.high)};
    before += count;
  }
  return core;
}

/// The range of the values that lie within 1,000 times the core's width of the core.
ValueRange bulkOf(std::vector<CoarseBin> bins, const ValueRange& all) {
  if (bins.empty()) return all;
  const ValueRange core = coreOf(bins);
  // A core of one value at the end of the range has no width, so its magnitude sets a floor.
  const double reach = 1000 * std::max({core.width(), core.high / 256, -core.low / 256, 1e-30});
  std::erase_if(bins, [&](const CoarseBin& bin) {
    return bin.values.high < core.low - reach || bin.values.low > core.high + reach;
  });
  return {bins.front().values.low, bins.back().values.high};
}

}  // namespace

std::vector<ValueSums> accumulateValueSums(const ExecutionContext& context, const Voxels& values,
                                           StoredRange valid, const Voxels* labels,
                                           const kernels::SumOwners& owners) {
  const auto sums = Scratch<ValueSums>::zeroed(context.engine, owners.count);
  // A CPU thread should read along a row, and adjacent GPU threads should read adjacent voxels.
  const kernels::Lines lines{values.size(), context.engine.isOnHost() ? 0 : 1};
  const Box own = context.own(values.size());
  context.engine.launch(kernels::AccumulateValueSums{sums.address(), owners, lines, valid},
                        {&values, labels}, {{0, own.origin.z, 0}, {lines.items().x, own.size.z, 1}},
                        2 * ExecutionContext::kVoxelCost * lines.length(), context.progress);
  return sums.read();
}

ValueSums valueSumsOf(const ExecutionContext& context, const MaskedImage& in) {
  return unpacked(context.reduction(reductionName("value sums", in), mergeValueSums, [&] {
    const LabelSet within(context.engine, in.within);
    const StoredRange valid = in.intensities.isFloat() ? kFiniteFloats : StoredRange::of(in.valid);
    return packed(accumulateValueSums(context, in.intensities, valid, in.labels,
                                      {.isOneRegion = true, .within = within.filter()})
                      .front());
  }));
}

void setValues(IntensityStatistics& statistics, const ValueSums& sums, const ValueScale& scale) {
  statistics.hasValues = sums.valid > 0;
  if (!statistics.hasValues) return;
  const auto meanOf = [&](const kernels::CompensatedSum& sum) {
    return (static_cast<long double>(sum.high) + sum.low) / sums.valid;
  };
  const ValueRange range = sums.range();
  const long double mean = meanOf(sums.sum);
  const auto variance = static_cast<double>(meanOf(sums.squares) - mean * mean);
  statistics.mean = scale.value(static_cast<double>(mean));
  statistics.standardDeviation =
      range.width() > 0 && variance > 0 ? std::sqrt(variance) * scale.step : 0;
  statistics.range = {scale.value(range.low), scale.value(range.high)};
}

std::vector<float> numbersAt(const ExecutionContext& context, const Voxels& volume,
                             const std::vector<Int3>& voxels) {
  const Scratch<Int3> places(context.engine, voxels);
  const Scratch<float> numbers(context.engine, places.count());
  const kernels::List list{places.count()};
  context.run(kernels::ReadVoxels{list, places.address(), numbers.address()}, list.items(),
              ExecutionContext::kVoxelCost, {&volume});
  return numbers.read();
}

FloatRange floatRangeOf(const ExecutionContext& context, const MaskedImage& in) {
  const ValueSums sums = valueSumsOf(context, in);
  const Histogram counts = context.reduction(reductionName("keys", in), Reductions::sum, [&] {
    const VoxelsPtr keys =
        context.make({in.intensities.size()}, kernels::WriteCoarseKeys{}, &in.intensities);
    return countLevels(context, {*keys, in.labels, in.within});
  });
  const ValueRange all = sums.valid > 0 ? sums.range() : ValueRange{};
  return {all, bulkOf(occupiedBins(counts, all), all), sums.missing > 0, sums.hasFractions != 0};
}

State quantised(const ExecutionContext& context, State state, std::span<const Level> within) {
  if (!state.isFloat()) return state;
  const ValueRange bulk = floatRangeOf(context, state.image(within)).bulk;
  state.scale = quantisationOf(bulk);
  const LevelRange valid{static_cast<int>(std::floor(state.scale.level(bulk.low) + 0.5)),
                         static_cast<int>(std::floor(state.scale.level(bulk.high) + 0.5))};
  state.type = VoxelType::Uint16;
  state.bounds = state.scale.values({0, valid.high});
  state.padding = {{0, 0}, valid};
  state.mayHaveNonFinite = false;
  state.intensities =
      context.make(state.layout(), kernels::Quantise{state.scale, valid}, state.intensities.get());
  return state;
}

}  // namespace vxs
