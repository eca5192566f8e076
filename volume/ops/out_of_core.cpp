#include "volume/ops/out_of_core.hpp"

namespace vxs {
namespace {

StageMemory memoryOf(const Step& step, const State& outline) {
  return {step.operation().name, step.operation().writes, step.predict(outline).type,
          [step, outline](const Grid& grid) { return step.scratchBytes(grid, outline); }};
}

Stage stageOf(const Step& step, const State& outline) {
  const Footprint footprint = step.footprint(outline.grid);
  const auto stream = step.operation().stream;
  const bool needsWholeVolume = footprint.global && stream == nullptr;
  const bool fillsMissing =
      outline.mayHaveMissing() && step.operation().writes == Role::Intensities;
  Stage stage{.name = step.quoted(),
              .memory = memoryOf(step, outline),
              .halo = needsWholeVolume ? kMaxSide : footprint.halo.z * (fillsMissing ? 2 : 1),
              .predict = std::bind_front(&Step::predict, step),
              .run = [step](const State& slab, const ExecutionContext& context) {
                return step.run(slab, context);
              }};
  if (footprint.reduceFloats && outline.isFloat())
    stage.reductions.emplace_back(std::bind_front(footprint.reduceFloats, step));
  if (footprint.reduce) stage.reductions.emplace_back(std::bind_front(footprint.reduce, step));
  if (needsWholeVolume) stage.reductions.clear();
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
  State outline = bareState(std::make_shared<const Scan>(source));
  const auto units = [&] { return (outline.isFloat() ? 2 : 1) + (hasLabels ? 1 : 0); };
  const auto volumes = [&] { return units() * engine.bytesFor(outline.grid.size); };
  const std::size_t perVoxel =
      units() * sizeof(Level) + (source.exact ? bytesOf(source.exact->type) : 0);
  const MemoryRequirement scan{perVoxel * voxelCount(source.grid.size), 0};
  std::size_t input = engine.isOnHost() ? 0 : volumes();
  std::size_t peak = 0;
  std::vector<StageMemory> stages;
  for (const Step& step : active) {
    const Grid grid = outline.grid;
    const StageMemory stage = memoryOf(step, outline);
    outline = step.predict(outline);
    hasLabels = hasLabels || stage.writes == Role::Labels;
    if (step.operation().outputGrid == nullptr) {
      stages.push_back(stage);
      continue;
    }
    const std::size_t onto = stage.variableScratchBytes(grid) + volumes();
    peak = std::max(peak, input + workingBytes(engine, stages, grid, onto));
    input = outline.grid.size == grid.size ? peak : volumes();  // the pool frees only other sizes
    stages.clear();
  }
  const MemoryRequirement result = outputs ? outputs(outline.grid.size) : MemoryRequirement{};
  const std::size_t last = workingBytes(engine, stages, outline.grid, result.engine);
  return scan + MemoryRequirement{result.host, std::max(peak, input + last)};
}

void applySteps(Streamer& streamer, const Steps& steps) {
  for (const Step& step : activeSteps(steps)) streamer.apply(stageOf(step, streamer.outline()));
}

}  // namespace vxs
