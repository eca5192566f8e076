// Out-of-core connected components. The first pass sums the parts of each component that crosses a
// slab boundary, and logs the merges in a scratch file. Read backwards, the log gives each part the
// totals of its whole component. The second pass labels the same parts again.

#include "volume/streaming/streamed_components.hpp"

#include <ranges>

#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/streaming/boundary_merger.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Node;

void add(GlobalComponent& component, const GlobalComponent& part) {
  component.voxels += part.voxels;
  component.isMarked = component.isMarked || part.isMarked;
  component.order = std::min(component.order, part.order);
}

/// The connected components of one slab, with their sizes and marks within that slab alone.
class SlabComponents {
 public:
  SlabComponents(const ComponentJob& job, const State& slab, const ExecutionContext& context,
                 std::uint64_t firstOrder)
      : components(
            BoundaryMerger::componentsOf(context, job.select(slab, context), job.connectivity)),
        firstOrder_(firstOrder) {
    if (const std::optional<Mask> marks = job.mark ? job.mark(slab, context) : std::nullopt) {
      const std::vector<Count> counts = components.voxelsIn(*marks).read();
      marked_.assign(counts.begin(), counts.end());
    }
    sizes = components.ownSizes().read();
  }

  GlobalComponent operator[](std::size_t component) const {
    GlobalComponent part{.isMarked = !marked_.empty() && marked_[component],
                         .order = firstOrder_ + component};
    part.voxels = sizes[component] & INT64_MAX;
    return part;
  }

  ConnectedComponents components;
  std::vector<Count> sizes;

 private:
  std::uint64_t firstOrder_;
  std::vector<bool> marked_;
};

class ComponentMergeLog {
 public:
  ComponentMergeLog(const ComponentJob& job, ScratchFolder& scratch) : job_(job), file_(scratch) {}

  void enter(const State& slab, const ExecutionContext& context) {
    const SlabComponents parts(job_, slab, context, nextOrder_);
    const BoundaryMerger::BoundaryMerges merges = merger_.join(parts.components, context);
    std::vector<GlobalComponent> sets(merges.sets);
    for (std::size_t i = 0; i < open_.size(); ++i) add(sets[merges.setOfOpen[i]], open_[i]);
    for (std::size_t component = 0, onSeam = 0; component < parts.sizes.size(); ++component) {
      if (onSeam < merges.components.size() && merges.components[onSeam] == component) {
        add(sets[merges.setOfComponent[onSeam++]], parts[component]);
      } else if (job_.count) {
        job_.count(parts[component]);
      }
    }
    if (job_.count) std::ranges::for_each(std::span(sets).subspan(merges.open), job_.count);
    pages_.push_back({nextOrder_, file_.put(merges.components), file_.put(merges.setOfComponent),
                      file_.put(merges.setOfOpen), file_.put(sets)});
    nextOrder_ += parts.sizes.size();
    sets.resize(merges.open);
    open_ = std::move(sets);
  }

  /// Walks the slabs backwards, and gives final totals to each component that crosses a boundary.
  void close() {
    merger_ = {};
    std::vector<GlobalComponent> whole = std::move(open_);
    for (const Page& page : std::views::reverse(pages_)) {
      file_.write(page.sets.offset, std::as_bytes(std::span(whole)));
      const auto sets = file_.get<GlobalComponent>(page.sets);
      whole.clear();
      for (const Node set : file_.get<Node>(page.setOfOpen)) whole.push_back(sets[set]);
    }
  }

  State apply(const State& slab, const ExecutionContext& context) {
    const Page& page = pages_.at(applied_++);
    SlabComponents parts(job_, slab, context, page.firstOrder);
    const auto onSeams = file_.get<Node>(page.components);
    const auto setOfComponent = file_.get<Node>(page.setOfComponent);
    const auto sets = file_.get<GlobalComponent>(page.sets);
    std::vector<Count>& decisions = parts.sizes;
    for (std::size_t component = 0, onSeam = 0; component < decisions.size(); ++component) {
      const bool crosses = onSeam < onSeams.size() && onSeams[onSeam] == component;
      decisions[component] =
          job_.decision(crosses ? sets[setOfComponent[onSeam++]] : parts[component]);
    }
    return job_.apply(slab, context, parts.components, decisions);
  }

 private:
  struct Page {
    std::uint64_t firstOrder = 0;
    SpillFile::Extent components;
    SpillFile::Extent setOfComponent;
    SpillFile::Extent setOfOpen;
    SpillFile::Extent sets;
  };

  const ComponentJob& job_;
  SpillFile file_;
  BoundaryMerger merger_;
  std::vector<GlobalComponent> open_;
  std::vector<Page> pages_;
  std::uint64_t nextOrder_ = 0;
  std::size_t applied_ = 0;
};

}  // namespace

void streamComponents(Streamer& streamer, const ComponentJob& job) {
  streamer.runDeferred();
  const auto requirement = [&, depth = streamer.state().grid.size.z](Int3 size) {
    const std::int64_t runsInSlice = voxelCount({ceilDiv(size.x, 2), size.y, 1});
    const std::size_t seams =
        BoundaryMerger::bytesFor(runsInSlice) + 3 * sizeof(GlobalComponent) * runsInSlice;
    const std::size_t forOverlaps = scratch_bytes::sharedWrite(size);
    return MemoryRequirement{
        (sizeof(Count) + 1) * runsInSlice * size.z + (size.z < depth ? seams : 0),
        scratch_bytes::components(size) + 4 * scratch_bytes::mask(size) + forOverlaps};
  };
  ComponentMergeLog mergeLog(job, streamer.shared().scratch);
  Streamer::Pass second{.purpose = streamer.stage().name,
                        .overlap = 1,
                        .readsValues = job.readsValues,
                        .writesLabels = true,
                        .requirement = requirement};
  second.slices = streamer.slicesFor(second);
  second.visit = [&](const State& slab, const ExecutionContext& context) {
    return mergeLog.apply(slab, context);
  };
  Streamer::Pass first = second;
  first.purpose = "the connected components for " + second.purpose;
  first.writesLabels = false;
  first.visit = [&](const State& slab, const ExecutionContext& context) {
    mergeLog.enter(slab, context);
    return slab;
  };

  streamer.run(first);
  mergeLog.close();
  if (job.counted && !streamer.shared().isDryRun) job.counted();
  streamer.run(second);
}

}  // namespace vxs
