#include "volume/algorithms/forest/forest.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "volume/algorithms/edits.hpp"
#include "volume/algorithms/forest/training.hpp"
#include "volume/compute/kernels/forest.hpp"
#include "volume/compute/kernels/statistics.hpp"

namespace vxs {
namespace {

static_assert(Classifier::kFeaturesPerImage == kernels::Features::kPerImage &&
              Classifier::kMaxImages * Classifier::kFeaturesPerImage == kernels::kMostFeatures &&
              Classifier::kMaxClasses == kernels::kMostClasses);

/// Training takes most of the time from a stroke to its result. An odd number avoids ties of two.
constexpr int kTrees = 47;
constexpr int kSamplesPerLabel = 5000;

/// A quota lets a fifth more voxels through than are wanted, which is over ten standard deviations.
constexpr int kCandidatesPerLabel = kSamplesPerLabel * 6 / 5;
constexpr std::int64_t kRoomPerLabel = kCandidatesPerLabel * 6 / 5;
constexpr int kGatheredAtOnce = 256;

using Samples = std::vector<TrainingSample>;

void requireFewLabels(std::size_t count) {
  if (count > Classifier::kMaxClasses)
    throw Error(fmt::format("a classifier learns at most {} labels; choose them with seeds=",
                            Classifier::kMaxClasses));
}

/// Sorts the samples, and keeps the first `kSamplesPerLabel` of each label.
Samples withLowestLots(Samples samples) {
  std::ranges::sort(samples, {}, [](const TrainingSample& sample) {
    return std::tie(sample.label, sample.lot, sample.index);
  });
  Samples kept;
  for (std::map<Level, int> counts; TrainingSample & sample : samples) {
    if (counts[sample.label]++ < kSamplesPerLabel) kept.push_back(std::move(sample));
  }
  return kept;
}

/// The samples of this slab, without features and with indices that are relative to it.
Samples candidatesIn(const ExecutionContext& context, const Voxels& labels) {
  const Histogram counts = context.engine.countByLevel([&](void* table) {
    context.runReduction(kernels::CountLevels{{}, static_cast<kernels::Count*>(table)},
                         kernels::wordsOf(labels.size()), 2 * ExecutionContext::kWordCost,
                         {&labels});
  });
  std::vector<kernels::Quota> quotas;
  std::int64_t capacity = 0;
  for (int label = 1; label <= kMaxLevel; ++label) {
    if (counts[label] == 0) continue;
    const double share = std::min(kCandidatesPerLabel / static_cast<double>(counts[label]), 1.0);
    quotas.push_back({static_cast<Level>(label), static_cast<std::uint32_t>(share * UINT32_MAX)});
    capacity += std::min(counts[label], kRoomPerLabel);
  }
  requireFewLabels(quotas.size());
  const Scratch<kernels::Quota> table(context.engine, quotas);
  const Scratch<kernels::Candidate> drawn(context.engine, capacity);
  const auto count = Scratch<std::uint32_t>::zeroed(context.engine, 1);
  context.runReduction(
      kernels::DrawCandidates{table.address(), context.firstSlice(), drawn.address(),
                              static_cast<std::uint32_t>(capacity), count.address()},
      labels.size(), ExecutionContext::kVoxelCost, {nullptr, &labels});
  Samples samples;
  for (const auto& [voxel, lot, label] :
       drawn.read(0, std::min<std::int64_t>(count.read().front(), capacity)))
    samples.push_back({label, lot, linearIndex(voxel, labels.size()), {}});
  return withLowestLots(std::move(samples));
}

/// Fills in the features of samples that lie in the tile of `features`.
void gather(const ExecutionContext& context, const kernels::Features& features, Int3 size,
            std::span<TrainingSample> samples) {
  std::vector<Int3> voxels;
  for (const TrainingSample& sample : samples) {
    const std::int64_t row = sample.index / size.x;
    voxels.push_back({static_cast<int>(sample.index % size.x), static_cast<int>(row % size.y),
                      static_cast<int>(row / size.y)});
  }
  const int width = features.images * kernels::Features::kPerImage;
  const Scratch<Int3> places(context.engine, voxels);
  const Scratch<float> values(context.engine, places.count() * width);
  const kernels::List list{places.count()};
  context.run(kernels::GatherFeatures{features, list, places.address(), values.address()},
              list.items(), 30.0 * width);
  const std::vector<float> found = values.read();
  for (auto next = found.begin(); TrainingSample & sample : samples) {
    sample.features.assign(next, next + width);
    next += width;
  }
}

Samples samplesOfSlab(const ExecutionContext& context, ScaleSpace& space, const Voxels& labels) {
  Samples samples = candidatesIn(context, labels);
  std::ranges::sort(samples, {}, &TrainingSample::index);
  const Int3 size = labels.size();
  auto first = samples.begin();
  for (int tile = 0; tile < space.tileCount(); ++tile) {
    const auto end = std::ranges::lower_bound(
        samples, linearIndex({0, 0, space.slicesOf(tile).end()}, size), {}, &TrainingSample::index);
    while (first < end) {
      const std::span some(first, std::min<std::ptrdiff_t>(end - first, kGatheredAtOnce));
      gather(context, space.featuresOf(tile), size, some);
      first += std::ssize(some);
    }
  }
  for (TrainingSample& sample : samples)
    sample.index += linearIndex({0, 0, context.firstSlice()}, size);
  return withLowestLots(std::move(samples));
}

// As the numbers of a reduction, a sample is its label, lot, index, count of features and features.
Reductions::Numbers numbersOf(const Samples& samples) {
  Reductions::Numbers numbers;
  for (const auto& [label, lot, index, features] : samples) {
    numbers.insert(numbers.end(), {label, lot, index, std::ssize(features)});
    std::ranges::transform(features, std::back_inserter(numbers), kernels::bitsOf);
  }
  return numbers;
}

Samples samplesFrom(const Reductions::Numbers& numbers) {
  Samples samples;
  for (auto next = numbers.begin(); next != numbers.end();) {
    samples.push_back({static_cast<Level>(next[0]), static_cast<std::uint32_t>(next[1]), next[2],
                       std::vector<float>(next[3])});
    next += 4;
    for (float& value : samples.back().features)
      value = kernels::floatOf(static_cast<std::uint32_t>(*next++));
  }
  return samples;
}

void mergeSamples(Reductions::Numbers& latest, const Reductions::Numbers& earlier) {
  latest.insert(latest.end(), earlier.begin(), earlier.end());
  const Samples kept = withLowestLots(samplesFrom(latest));
  requireFewLabels(labelsIn(kept).size());
  latest = numbersOf(kept);
}

}  // namespace

Samples drawSamples(const ExecutionContext& context, ScaleSpace& space, const Voxels& labels) {
  return samplesFrom(context.reduction("training samples", mergeSamples, [&] {
    return numbersOf(samplesOfSlab(context, space, labels));
  }));
}

std::size_t samplingBytes(Int3 size) {
  return sizeof(kernels::Candidate) *
         std::min(voxelCount(size), Classifier::kMaxClasses * kRoomPerLabel);
}

LabelList labelsIn(const Samples& samples) {
  LabelList labels;
  for (const TrainingSample& sample : samples) {
    if (labels.empty() || labels.back() != sample.label) labels.push_back(sample.label);
  }
  return labels;
}

std::vector<DecisionTree> trainForest(const Samples& samples, Progress& progress) {
  const LabelList labels = labelsIn(samples);
  TrainingSet set{static_cast<int>(samples.front().features.size()), {}, {}};
  for (int feature = 0; feature < set.features; ++feature) {
    for (const TrainingSample& sample : samples) set.values.push_back(sample.features[feature]);
  }
  for (const TrainingSample& sample : samples)
    set.classes.push_back(
        static_cast<int>(std::ranges::find(labels, sample.label) - labels.begin()));
  std::vector<DecisionTree> trees(kTrees);
  progress.restart(kTrees);
  tbb::parallel_for(0, kTrees, [&](int tree) {
    trees[tree] = growTree(set, tree + 1);
    progress.advance(1);
  });
  return trees;
}

VoxelsPtr predictClasses(const ExecutionContext& context, ScaleSpace& space,
                         const Prediction& prediction) {
  std::vector<TreeNode> nodes;
  std::vector<std::int32_t> roots;
  for (const DecisionTree& tree : prediction.trees) {
    roots.push_back(static_cast<std::int32_t>(nodes.size()));
    nodes.insert(nodes.end(), tree.begin(), tree.end());
  }
  const Scratch<TreeNode> nodeTable(context.engine, nodes);
  const Scratch<std::int32_t> rootTable(context.engine, roots);
  const Scratch<Level> labelTable(context.engine, prediction.labels);
  const auto classes = copyOfLabels(context.engine, space.size(), nullptr, context.progress);
  classes->version = {};
  context.progress.restart(space.tileCount());
  for (int tile = 0; tile < space.tileCount(); ++tile) {
    const int first = std::max(space.slicesOf(tile).first, prediction.slices.first);
    const int end = std::min(space.slicesOf(tile).end(), prediction.slices.end());
    if (first >= end) continue;
    const kernels::PredictClasses kernel{
        space.featuresOf(tile),         nodeTable.address(),   rootTable.address(),
        static_cast<int>(roots.size()), labelTable.address(),  static_cast<int>(labelTable.count()),
        prediction.domain.view(),       prediction.uncertainty};
    context.engine.launch(kernel, {nullptr, prediction.given, classes.get()},
                          boxOf({first, end - first}, space.size()),
                          30.0 * space.featureCount() + 100.0 * kernel.trees, context.progress);
  }
  return classes;
}

}  // namespace vxs
