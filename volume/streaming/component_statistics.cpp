#include "volume/streaming/component_statistics.hpp"

#include <queue>

#include "volume/algorithms/scratch_bytes.hpp"

namespace vxs {
namespace {

/// Returns how many components are measured at once. Each batch reads the labels again.
std::size_t batchFor(Int3 size) { return voxelCount(size) / 64 + 1; }

}  // namespace

void ComponentStatisticsAccumulator::Component::add(const Component& part) {
  sums.add(part.sums);
  order = std::min(order, part.order);
}

bool ComponentStatisticsAccumulator::Component::operator<(const Component& other) const {
  return std::tie(sums.shape.label, other.sums.shape.voxels, order) <
         std::tie(other.sums.shape.label, sums.shape.voxels, other.order);
}

MemoryRequirement ComponentStatisticsAccumulator::requirementFor(Int3 size, bool hasSeams) {
  const std::size_t batch = batchFor(size) * sizeof(Component);
  const std::int64_t area = voxelCount({size.x, size.y, 1});
  // Noise has at most one component per 7 voxels of a slice; only a checkerboard has more.
  const std::size_t seams = BoundaryMerger::bytesFor(area / 2) + 3 * sizeof(Component) * (area / 7);
  return {3 * batch + (hasSeams ? seams : 0),
          scratch_bytes::mask(size) + scratch_bytes::components(size) + batch};
}

void ComponentStatisticsAccumulator::add(const ExecutionContext& context, const State& part) {
  batch_ = batchFor(part.labelGrid().size);
  frontiers_.resize(part.labels.layers.size());
  for (std::size_t i = 0; i < frontiers_.size(); ++i)
    addLayer(context, part, *part.labels.layers[i].voxels, frontiers_[i]);
}

void ComponentStatisticsAccumulator::addLayer(const ExecutionContext& context, const State& part,
                                              const Voxels& layer, Frontier& frontier) {
  const ConnectedComponents components =
      BoundaryMerger::componentsOf(context, labelledVoxels(context, layer), connectivity_, &layer);
  const BoundaryMerger::BoundaryMerges merges = frontier.merger.join(components, context);
  std::vector<Component> sets(merges.sets);
  for (std::size_t i = 0; i < frontier.open.size(); ++i)
    sets[merges.setOfOpen[i]].add(frontier.open[i]);
  std::size_t onSeam = 0;
  for (std::int64_t component = 0; component < components.count();) {
    const std::int64_t count =
        std::min(static_cast<std::int64_t>(batch_), components.count() - component);
    for (const RegionSums& sums :
         accumulateLabelSums(context, part, layer, {component, count, components.view(), peak_})) {
      const Component own{sums, nextOrder_++};
      const bool crosses =
          onSeam < merges.components.size() && merges.components[onSeam] == component;
      crosses ? sets[merges.setOfComponent[onSeam++]].add(own) : finish(own);
      ++component;
    }
  }
  for (const Component& whole : std::span(sets).subspan(merges.open)) finish(whole);
  sets.resize(merges.open);
  frontier.open = std::move(sets);
}

void ComponentStatisticsAccumulator::finish(const Component& component) {
  finished_.reserve(batch_);
  if (finished_.size() == batch_) spill();
  finished_.push_back(component);
}

void ComponentStatisticsAccumulator::spill() {
  std::sort(finished_.begin(), finished_.end());  // NOLINT(modernize-use-ranges): it has only <
  sorted_.push_back(file_.put(finished_));
  finished_.clear();
}

void ComponentStatisticsAccumulator::report(const State& whole, const StatisticsConsumer& consume) {
  // K-way merge: each sorted run in the file keeps a few components in memory, in reverse order.
  std::vector<std::vector<Component>> runs(sorted_.size() + 1);
  const std::size_t share = (batch_ / runs.size() + 1) * sizeof(Component);
  std::ranges::sort(finished_, [](const Component& a, const Component& b) { return b < a; });
  runs.back() = std::move(finished_);
  const auto later = [&](std::size_t a, std::size_t b) { return runs[b].back() < runs[a].back(); };
  std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> heads(later);
  const auto offer = [&](std::size_t run) {
    if (runs[run].empty() && run < sorted_.size()) {
      SpillFile::Extent& rest = sorted_[run];
      const std::size_t bytes = std::min(share, rest.bytes);
      runs[run] = file_.get<Component>({rest.offset, bytes});
      std::ranges::reverse(runs[run]);
      rest = {rest.offset + bytes, rest.bytes - bytes};
    }
    if (!runs[run].empty()) heads.push(run);
  };
  for (std::size_t run = 0; run < runs.size(); ++run) offer(run);
  while (!heads.empty()) {
    const std::size_t run = heads.top();
    heads.pop();
    consume(statisticsOf(runs[run].back().sums, whole));
    runs[run].pop_back();
    offer(run);
  }
}

}  // namespace vxs
