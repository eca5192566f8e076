#include "volume/primitives/statistics.hpp"

#include <numeric>

#include "volume/primitives/fields.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Sums;

Histogram readHistogram(const Work& work, const Scratch<Count>& counts) {
  static_assert(sizeof(Histogram::value_type) == sizeof(Count));
  Histogram histogram(counts.count());
  work.engine.readScratch(counts.address(), std::as_writable_bytes(std::span(histogram)));
  return histogram;
}

/// From exact sums of levels and of their squares.
ValueFigures valueFigures(Count voxels, Count sum, __uint128_t squares, LevelRange levels,
                          const State& state) {
  const auto count = static_cast<double>(voxels);
  const auto scatter = static_cast<double>(squares * voxels - __uint128_t{sum} * sum);
  const glm::dvec3 spacing = state.grid.spacing;
  return {.voxels = static_cast<std::int64_t>(voxels),
          .volumeMm3 = count * spacing.x * spacing.y * spacing.z,
          .mean = state.scale.value(static_cast<double>(sum) / count),
          .deviation = std::sqrt(scatter) / count * state.scale.step,
          .range = {state.scale.value(levels.low), state.scale.value(levels.high)}};
}

Figures figuresOf(const Sums& sums, const State& state) {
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
  return {.label = static_cast<Level>(sums.label),
          .values =
              valueFigures(sums.voxels, sums.levels,
                           (__uint128_t{sums.squaresHigh} << Sums::kLowBits) + sums.squaresLow,
                           {unflipped(sums.leastFlipped), static_cast<int>(sums.greatest)}, state),
          .centroid =
              grid.position(glm::dvec3(sums.x, sums.y, sums.z) / static_cast<double>(sums.voxels)),
          .bounds = {first, last - first + Int3{1, 1, 1}},
          .areaMm2 = static_cast<double>(sums.area) / Sums::kAreaUnits * largestFace};
}

std::vector<Sums> gather(const Work& work, const State& state, std::int64_t count,
                         const kernels::PiecesView& pieces) {
  const auto sums = Scratch<Sums>::zeroed(work.engine, count);
  const Grid& grid = state.grid;
  work.run({kernels::GatherSums{sums.address(), pieces,
                                toTriple<float>(grid.spacing / grid.finestSpacing())}},
           kernels::wordsOf(grid.size), 150 * Work::kWordCost,
           {state.intensities.get(), state.labels.get()});
  return sums.read();
}

}  // namespace

Histogram histogramOf(const Work& work, const Segmentation& in) {
  const LabelSet within(work.engine, in.within);
  const auto counts = Scratch<Count>::zeroed(work.engine, kMaxLevel + 1);
  work.run({kernels::CountLevels{within.filter(), counts.address()}},
           kernels::wordsOf(in.intensities.size()), 2 * Work::kWordCost,
           {&in.intensities, in.labels});
  return readHistogram(work, counts);
}

Histogram labelCounts(const Work& work, const State& state) {
  if (state.labels) return histogramOf(work, {*state.labels, nullptr, {}});
  Histogram counts(kMaxLevel + 1);
  counts[0] = voxelCount(state.grid.size);
  return counts;
}

double estimateNoise(const Work& work, const Voxels& values) {
  constexpr double kDeviationsPerMedian = 1.4826;
  constexpr double kVarianceOfResidual = 6 * 6 + 6;  // in units of the noise's
  const auto counts = Scratch<Count>::zeroed(work.engine, kMaxLevel + 1);
  work.run({kernels::CountResiduals{counts.address()}}, kernels::wordsOf(values.size()),
           8 * Work::kWordCost, {&values});
  Histogram atMost = readHistogram(work, counts);
  std::partial_sum(atMost.begin(), atMost.end(), atMost.begin());
  if (atMost.back() == 0) return 0;
  const auto median = std::ranges::upper_bound(atMost, atMost.back() / 2) - atMost.begin();
  return kDeviationsPerMedian * static_cast<double>(median) / std::sqrt(kVarianceOfResidual);
}

ValueFigures figuresOf(const Histogram& histogram, const State& state) {
  Count voxels = 0;
  Count sum = 0;
  __uint128_t squares = 0;
  LevelRange levels{kMaxLevel, -1};
  for (int level = 0; level <= kMaxLevel; ++level) {
    const Count count = histogram[level];
    if (count == 0) continue;
    voxels += count;
    sum += count * level;
    squares += __uint128_t{count} * level * level;
    levels = {std::min(levels.low, level), level};
  }
  return voxels > 0 ? valueFigures(voxels, sum, squares, levels, state) : ValueFigures{};
}

void measureLabels(const Work& work, const State& state, const FiguresConsumer& consume) {
  for (const Sums& sums : gather(work, state, kMaxLevel + 1, {})) {
    if (sums.voxels > 0) consume(figuresOf(sums, state));
  }
}

void measurePieces(const Work& work, const State& state, Connectivity connectivity,
                   const FiguresConsumer& consume) {
  const Voxels* labels = state.labels.get();
  const Pieces pieces(
      work, selectVoxels(work, state.grid.size, kernels::HasLevel{{1, kMaxLevel}, {}}, {labels}),
      connectivity, labels);
  const std::vector<Sums> all = gather(work, state, pieces.count(), pieces.view());
  std::vector<const Sums*> order;
  order.reserve(all.size());
  for (const Sums& sums : all) order.push_back(&sums);
  std::ranges::stable_sort(order, [](const Sums* a, const Sums* b) {
    return std::tie(a->label, b->voxels) < std::tie(b->label, a->voxels);
  });
  for (const Sums* sums : order) consume(figuresOf(*sums, state));
}

}  // namespace vxs
