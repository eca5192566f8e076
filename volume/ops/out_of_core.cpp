#include "volume/ops/out_of_core.hpp"

namespace vxs {
namespace {

StageMemory memoryOf(const Step& step, const Scan& source) {
  return {step.operation().name, step.operation().writes,
          [step, &source](const Grid& grid) { return step.scratchBytes(grid, source); }};
}

Stage stageOf(const Step& step, const State& input) {
  const Footprint footprint = step.footprint(input.grid);
  const auto stream = step.operation().stream;
  const bool needsWholeVolume = footprint.global && stream == nullptr;
  Stage stage{.name = step.quoted(),
              .memory = memoryOf(step, *input.source),
              .halo = needsWholeVolume ? kMaxSide : footprint.halo.z,
              .run = [step](const State& slab, const ExecutionContext& context) {
                return step.run(slab, context);
              }};
  if (footprint.reduce && !needsWholeVolume) stage.reduce = std::bind_front(footprint.reduce, step);
  if (stream != nullptr) {
    stage.stream = std::bind_front(stream, step);
    stage.record = std::bind_front(&Step::recordIn, step);
    stage.restoreLocks = std::bind_front(&Step::restoreLockedLabels, step);
  }
  return stage;
}

}  // namespace

MemoryRequirement inCoreRequirement(const Engine& engine, const Steps& steps, const Scan& source,
                                    bool hasLabels, const ResultRequirement& outputs) {
  const Steps active = activeSteps(steps);
  const auto volumes = [&](const Grid& grid) {
    return (hasLabels ? 2 : 1) * engine.bytesFor(grid.size);
  };
  const MemoryRequirement scan{(hasLabels ? 2 : 1) * voxelCount(source.grid.size) * sizeof(Level),
                               0};
  Grid grid = source.grid;
  std::size_t input = engine.isOnHost() ? 0 : volumes(grid);
  std::size_t peak = 0;
  for (auto first = active.begin();;) {
    const auto end = std::find_if(first, active.end(), [](const Step& step) {
      return step.operation().outputGrid != nullptr;
    });
    hasLabels = hasLabels || std::any_of(first, end, [](const Step& step) {
                  return step.operation().writes == Role::Labels;
                });
    std::vector<StageMemory> stages;
    for (const Step& step : std::span(first, end)) stages.push_back(memoryOf(step, source));
    if (end == active.end()) {
      const MemoryRequirement result = outputs ? outputs(grid.size) : MemoryRequirement{};
      const std::size_t last = workingBytes(engine, stages, grid, result.engine);
      return scan + MemoryRequirement{result.host, std::max(peak, input + last)};
    }
    const Grid next = end->operation().outputGrid(*end, grid, source.wholeGrid());
    const std::size_t onto = memoryOf(*end, source).variableScratchBytes(grid) + volumes(next);
    peak = std::max(peak, input + workingBytes(engine, stages, grid, onto));
    input = next.size == grid.size ? peak : volumes(next);  // the pool frees only other sizes
    grid = next;
    first = end + 1;
  }
}

void applySteps(Streamer& streamer, const Steps& steps) {
  for (const Step& step : activeSteps(steps)) streamer.apply(stageOf(step, streamer.state()));
}

}  // namespace vxs
