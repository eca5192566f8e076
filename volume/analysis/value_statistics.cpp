#include "volume/analysis/value_statistics.hpp"

#include <cstring>
#include <numbers>

#include "volume/algorithms/layers.hpp"
#include "volume/algorithms/sampling.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/analysis/label_statistics.hpp"
#include "volume/compute/kernels/floats.hpp"
#include "volume/compute/kernels/masks.hpp"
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

/// Labels on the grid of the image in focus, in which only the voxel at the centroid of `labels`
/// has one of them. Null if there is no such voxel.
VoxelsPtr markedCentroid(const ExecutionContext& context, const State& state, const Layer& labels) {
  const State scan = state.focusedOn(kScanName);
  RegionSums all;
  const std::vector<RegionSums> each =
      accumulateLabelSums(context, scan, *labels.voxels, {0, labels.labels.back() + 1});
  for (const Level label : labels.labels) all.add(each[label]);
  if (all.shape.voxels == 0) return nullptr;
  const std::optional<Int3> voxel = voxelOf(state, statisticsOf(all, scan).centroid);
  if (!voxel) return nullptr;
  const Mask mask = maskOfVoxel(context, state.grid.size, *voxel);
  return context.make({mask.size, Role::Labels},
                      kernels::AssignLabel{mask.view(), {labels.labels.front()}}, nullptr);
}

std::vector<float> readAt(const ExecutionContext& context, const Voxels& volume,
                          const std::vector<Int3>& voxels, const kernels::BallMean& mean) {
  const Scratch<Int3> places(context.engine, voxels);
  const Scratch<float> numbers(context.engine, places.count());
  const kernels::List list{places.count()};
  context.run(kernels::ReadVoxels{list, places.address(), numbers.address(), mean}, list.items(),
              ExecutionContext::kVoxelCost * (1 + mean.count), {&volume});
  return numbers.read();
}

}  // namespace

MaskedImage imageWithin(const ExecutionContext& context, const State& state,
                        const LabelList& labels) {
  MaskedImage image = state.image();
  image.within = labels;
  if (labels.empty()) return image;
  const VoxelsPtr holder = volumeHolding(context, state, labels);
  image.owned = holder;
  if (holder && !state.isOnLabelGrid()) {
    const VoxelMapping mapping(context, state, state.labelGrid());
    image.owned =
        context.make({state.grid.size, Role::Labels}, kernels::SampleLabels{mapping.map()}, nullptr,
                     holder.get(), 2 * ExecutionContext::kVoxelCost);
    if (levelRange(context, {*image.owned, image.owned.get(), labels}, wholeBox(state.grid.size))
            .empty())
      image.owned = markedCentroid(context, state, {holder, ascending(labels)});
  }
  image.labels = image.owned.get();
  return image;
}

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

std::vector<Int3> peakBallOf(const Grid& grid) {
  constexpr double kMaxVoxels = 250'000;
  const double radius = std::cbrt(3 * 1000 / (4 * std::numbers::pi));
  std::vector<Int3> offsets;
  if (!grid.spacingKnown) return offsets;
  const Int3 reach = toInt3(glm::min(radius / grid.spacing, 1e4));
  if (static_cast<double>(voxelCount(windowSize(reach))) > kMaxVoxels) return offsets;
  for (int z = -reach.z; z <= reach.z; ++z) {
    for (int y = -reach.y; y <= reach.y; ++y) {
      for (int x = -reach.x; x <= reach.x; ++x) {
        if (glm::length(toVector({x, y, z}) * grid.spacing) <= radius) offsets.push_back({x, y, z});
      }
    }
  }
  return offsets;
}

std::vector<std::uint32_t> findPeakKeys(const ExecutionContext& context, const Image& image,
                                        const Voxels& labels, const kernels::SumOwners& owners) {
  const auto keys = Scratch<std::uint32_t>::zeroed(context.engine, owners.count);
  const Scratch<Int3> ball(context.engine, peakBallOf(image.grid));
  const kernels::BallMean mean{ball.address(), static_cast<int>(ball.count()), image.valid()};
  context.runReduction(kernels::FindPeaks{keys.address(), owners, mean}, image.grid.size,
                       ExecutionContext::kVoxelCost * (1 + mean.count / 4.0),
                       {image.intensities.get(), &labels});
  return keys.read();
}

std::vector<float> ballMeansAt(const ExecutionContext& context, const Image& image,
                               const std::vector<Int3>& voxels) {
  const Scratch<Int3> ball(context.engine, peakBallOf(image.grid));
  return readAt(context, *image.intensities, voxels,
                {ball.address(), static_cast<int>(ball.count()), image.valid()});
}

std::vector<float> numbersAt(const ExecutionContext& context, const Voxels& volume,
                             const std::vector<Int3>& voxels) {
  return readAt(context, volume, voxels, {});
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

State quantised(const ExecutionContext& context, State state, const LabelList& within) {
  if (!state.isFloat()) return state;
  const ValueRange bulk = floatRangeOf(context, imageWithin(context, state, within)).bulk;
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
