#include "volume/algorithms/shortest_paths.hpp"

#include <bit>
#include <optional>
#include "volume/compute/kernels/path_tiles.hpp"

namespace vxs {
namespace {

using kernels::Count;
using kernels::Worklist;

/// Owns the memory of a `Worklist`, which starts empty.
class WorklistMemory {
 public:
  WorklistMemory(Engine& engine, const kernels::Lines& lines)
      : lines_(lines),
        segments_(engine, lines.items()),
        deferred_(engine, lines.items()),
        isQueued_(engine, {ceilDiv(segments_.size.x, Worklist::kBundle), segments_.size.y, 1}),
        queue_(engine, voxelCount(isQueued_.size)) {
    segments_.memory.clear();
    deferred_.memory.clear();
    isQueued_.memory.clear();
  }

  Worklist view(Count* queued) const {
    const auto shift =
        std::bit_width(static_cast<unsigned>(lines_.length() - 1) / unsigned{Worklist::kSegments});
    return {lines_,
            static_cast<int>(shift),
            segments_.view(),
            deferred_.view(),
            isQueued_.view(),
            queue_.address(),
            queued};
  }

 private:
  kernels::Lines lines_;
  Field<std::uint32_t> segments_;
  Field<std::uint32_t> deferred_;
  Field<std::uint32_t> isQueued_;
  Scratch<Int3> queue_;
};

/// What the solvers by tiles and by lines work on.
struct PathProblem {
  kernels::FieldView<Count> pathCosts;
  kernels::FixedPoint levelAt;
  Operands volumes;
  Level wall = 0;
};

/// Initialises the path costs and relaxes them by tiles. A path crosses one tile a round, so this
/// gives up, and returns false, where paths wind for many times the volume's width.
bool relaxByTiles(const ExecutionContext& context, const PathProblem& paths) {
  const Int3 size = paths.pathCosts.size;
  const Int3 tiles = kernels::pathTileOf(size - Int3{1, 1, 1}) + Int3{1, 1, 1};
  Field<std::uint32_t> urgencies(context.engine, tiles);
  urgencies.memory.clear();
  const Scratch<Int3> queue(context.engine, voxelCount(tiles));
  Scratch<kernels::TileCounts> counts(context.engine, 1);
  context.run(kernels::InitPathCosts{paths.pathCosts, urgencies.view(), paths.wall}, size,
              ExecutionContext::kVoxelCost, paths.volumes);

  // The ceiling rises until a round takes half of the tiles that are awake, and enough to fill the
  // processor. A lower one takes more rounds, and a higher one spreads costs that are later beaten.
  const Count enough = context.engine.isOnHost() ? 16 : 2048;
  float ceiling = 0;
  float rise = 1;
  for (int round = 0; round < 32 * (tiles.x + tiles.y + tiles.z); ++round) {
    counts.clear();
    context.progress.restart();
    context.run(kernels::QueuePathTiles{urgencies.view(), kernels::urgencyOf(ceiling),
                                        queue.address(), counts.address()},
                tiles, ExecutionContext::kVoxelCost);
    const auto [queued, waiting, mostUrgent] = counts.read().front();
    if (queued + waiting == 0) return true;
    context.run(
        kernels::RelaxPathTiles{paths.pathCosts, urgencies.view(), queue.address(), paths.levelAt},
        {1, static_cast<int>(queued), 1}, 1e5, paths.volumes);
    const bool isTooFew = waiting > 0 && queued < std::max(enough, waiting);
    rise = std::max(rise * (isTooFew ? 1.5F : 0.7F), 1.F);
    if (isTooFew)
      ceiling = std::max(ceiling + rise, queued == 0 ? kernels::floatOf(~mostUrgent) : 0);
  }
  return false;
}

/// Relaxes path costs along whole lines, which takes a round for each turn of a path.
class LineSolver {
 public:
  LineSolver(const ExecutionContext& context, const PathProblem& paths)
      : context_(context),
        paths_(paths),
        memory_{WorklistMemory(context.engine, {paths.pathCosts.size, 0}),
                WorklistMemory(context.engine, {paths.pathCosts.size, 1}),
                WorklistMemory(context.engine, {paths.pathCosts.size, 2})},
        counters_(Scratch<Count>::zeroed(context.engine, kMinDeferred + 1)) {
    context.run(kernels::QueueImprovingVoxels{relaxation(0, 0)}, paths.pathCosts.size,
                4 * ExecutionContext::kVoxelCost, paths.volumes);
  }

  /// Relaxes path costs below `ceiling` until none changes. Returns the total work, as a multiple
  /// of the work that was queued at the start.
  double relaxBelow(Count ceiling) {
    hostCounters_ = counters_.read();
    const Count first = queued();
    Count all = 0;
    for (int axis = 0; queued() > 0; axis = (axis + 1) % 3) {
      if (hostCounters_[axis] == 0) continue;
      all += hostCounters_[axis];
      context_.progress.restart();
      context_.run(relaxation(axis, ceiling),
                   {Worklist::kBundle, static_cast<int>(hostCounters_[axis]), 1},
                   4 * ExecutionContext::kVoxelCost * paths_.pathCosts.size[axis], paths_.volumes);
      hostCounters_ = counters_.read();
    }
    return static_cast<double>(all) / static_cast<double>(std::max<Count>(first, 1));
  }

  /// Requeues the deferred path costs and returns the smallest, or nothing if none was deferred.
  std::optional<Count> resume() {
    if (hostCounters_[kMinDeferred] == 0) return std::nullopt;
    counters_.clear();
    for (int axis = 0; axis < 3; ++axis)
      context_.run(kernels::RequeueDeferredCosts{worklist(axis)}, worklist(axis).lines.items(),
                   ExecutionContext::kVoxelCost);
    return ~hostCounters_[kMinDeferred];
  }

 private:
  /// The index of the smallest deferred cost in `counters_`. Entries 0 to 2 are the queue lengths.
  static constexpr int kMinDeferred = 3;

  Worklist worklist(int axis) const {
    return memory_.at(axis % 3).view(counters_.address() + axis % 3);
  }
  kernels::RelaxPathCosts relaxation(int axis, Count ceiling) const {
    return {paths_.pathCosts,   worklist(axis), worklist(axis + 1),
            worklist(axis + 2), ceiling,        counters_.address() + kMinDeferred,
            paths_.levelAt};
  }
  Count queued() const { return hostCounters_[0] + hostCounters_[1] + hostCounters_[2]; }

  ExecutionContext context_;
  PathProblem paths_;
  std::array<WorklistMemory, 3> memory_;
  Scratch<Count> counters_;
  std::vector<Count> hostCounters_;  ///< A host copy of `counters_` after the last launch.
};

void relaxByLines(const ExecutionContext& context, const PathProblem& paths) {
  // A low cost ceiling wastes work on revisiting deferred costs, and a high one on costs that are
  // later beaten, so its increment doubles or halves to keep near `kRounds` rounds of work. On a
  // noisy 128³ volume, `kRounds` of 1.5, 2.5, 4 and 8 took 11, 3.9, 2.0 and 2.7 CPU seconds.
  constexpr double kRounds = 4;
  constexpr Count kMinRise = Count{1} << kernels::kLabelBits;
  LineSolver solver(context, paths);
  Count rise = kMinRise;
  for (std::optional<Count> least = 0; least; least = solver.resume()) {
    const double rounds = solver.relaxBelow(*least + rise);
    if (rounds < kRounds) rise = std::min(2 * rise, kernels::kUnreached / 4);
    if (rounds > 2 * kRounds) rise = std::max(rise / 2, kMinRise);
  }
}

}  // namespace

VoxelsPtr shortestPathLabels(const ExecutionContext& context, const Voxels& values,
                             const Voxels* seeds, const ValueRange& bulk, Level wall) {
  const Field<Count> pathCosts(context.engine, values.size());
  const PathProblem paths{
      pathCosts.view(), kernels::FixedPoint::covering(bulk), {&values, seeds}, wall};
  if (!relaxByTiles(context, paths)) relaxByLines(context, paths);
  return context.make({pathCosts.size, Role::Labels}, kernels::WriteNearestLabels{pathCosts.view()},
                      nullptr);
}

}  // namespace vxs
