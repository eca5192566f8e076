#include "volume/algorithms/shortest_paths.hpp"

#include <bit>
#include <optional>
#include "volume/compute/kernels/shortest_paths.hpp"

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

/// Leaves room for outliers of four times the magnitude of `bulk`, beyond which they saturate.
kernels::FixedPoint fixedPointFor(const ValueRange& bulk) {
  const double magnitude = std::max({-bulk.low, bulk.high, 1e-29});
  const int exponent = std::ilogb(kernels::FixedPoint::kLimit / 4 / magnitude);
  return {std::ldexp(1.F, exponent), static_cast<float>(bulk.low)};
}

class ShortestPathSolver {
 public:
  ShortestPathSolver(const ExecutionContext& context, const Voxels& values, const Voxels* seeds,
                     const ValueRange& bulk)
      : context_(context),
        levelAt_(fixedPointFor(bulk)),
        volumes_{&values, seeds},
        pathCosts_(context.engine, values.size()),
        memory_{WorklistMemory(context.engine, {pathCosts_.size, 0}),
                WorklistMemory(context.engine, {pathCosts_.size, 1}),
                WorklistMemory(context.engine, {pathCosts_.size, 2})},
        counters_(Scratch<Count>::zeroed(context.engine, kMinDeferred + 1)) {
    context.run(kernels::InitPathCosts{pathCosts_.view(), worklist(0), worklist(1), worklist(2)},
                pathCosts_.size, ExecutionContext::kVoxelCost, volumes_);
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
      context_.run(kernels::RelaxPathCosts{pathCosts_.view(), worklist(axis), worklist(axis + 1),
                                           worklist(axis + 2), ceiling,
                                           counters_.address() + kMinDeferred, levelAt_},
                   {Worklist::kBundle, static_cast<int>(hostCounters_[axis]), 1},
                   4 * ExecutionContext::kVoxelCost * pathCosts_.size[axis], volumes_);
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

  VoxelsPtr writeLabels() const {
    return context_.make({pathCosts_.size, Role::Labels},
                         kernels::WriteNearestLabels{pathCosts_.view()}, nullptr);
  }

 private:
  /// The index of the smallest deferred cost in `counters_`. Entries 0 to 2 are the queue lengths.
  static constexpr int kMinDeferred = 3;

  Worklist worklist(int axis) const {
    return memory_.at(axis % 3).view(counters_.address() + axis % 3);
  }
  Count queued() const { return hostCounters_[0] + hostCounters_[1] + hostCounters_[2]; }

  ExecutionContext context_;
  kernels::FixedPoint levelAt_;
  Operands volumes_;
  Field<Count> pathCosts_;
  std::array<WorklistMemory, 3> memory_;
  Scratch<Count> counters_;
  std::vector<Count> hostCounters_;  ///< A host copy of `counters_` after the last launch.
};

}  // namespace

VoxelsPtr shortestPathLabels(const ExecutionContext& context, const Voxels& values,
                             const Voxels* seeds, const ValueRange& bulk) {
  // A low cost ceiling wastes work on revisiting deferred costs, and a high one on costs that are
  // later beaten, so its increment doubles or halves to keep near `kRounds` rounds of work. On a
  // noisy 128³ volume, `kRounds` of 1.5, 2.5, 4 and 8 took 11, 3.9, 2.0 and 2.7 CPU seconds.
  constexpr double kRounds = 4;
  constexpr Count kMinRise = Count{1} << kernels::kLabelBits;
  ShortestPathSolver solver(context, values, seeds, bulk);
  Count rise = kMinRise;
  for (std::optional<Count> least = 0; least; least = solver.resume()) {
    const double rounds = solver.relaxBelow(*least + rise);
    if (rounds < kRounds) rise = std::min(2 * rise, kernels::kUnreached / 4);
    if (rounds > 2 * kRounds) rise = std::max(rise / 2, kMinRise);
  }
  return solver.writeLabels();
}

}  // namespace vxs
