#include "volume/ops/out_of_core.hpp"

#include <fmt/core.h>

#include <set>

#include "volume/ops/label_query.hpp"

namespace vxs {
namespace {

bool sharesVoxels(const Step& step) {
  return step.has("overwrite") && step.get<std::string>("overwrite") == "share";
}

/// Bounds the layers of labels, step by step. Out of core, each label that shares voxels gets a
/// layer of its own, unless it is the only label so far.
class LayerCount {
 public:
  explicit LayerCount(std::size_t imported) : layers_(static_cast<unsigned>(imported)) {}

  unsigned after(const Step& step, const Scan& source) {
    if (step.operation().writes != Role::Labels) return layers_;

    // A step that writes several classes counts as a label that no other step names.
    const bool hasOneLabel =
        step.has("label") && !(step.has("classes") && step.find<double>("classes"));
    const std::string label =
        hasOneLabel ? formatArgument(step.argument("label")) : fmt::format("#{}", ++unnamed_);
    if (layers_ == 0) sole_ = label;
    if (sharesVoxels(step) && label != sole_ && shared_.insert(label).second) ++layers_;
    if (label != sole_) sole_.reset();
    if (step.operation().name == "saved-labels")
      layers_ = std::max(layers_, static_cast<unsigned>(source.savedLabels.layers.size()));
    layers_ = std::max(layers_, 1U);
    if (step.operation().name == "flatten") shared_.clear();
    return step.operation().name == "flatten" ? layers_ = 1 : layers_;
  }

 private:
  unsigned layers_;
  int unnamed_ = 0;
  std::optional<std::string> sole_;
  std::set<std::string> shared_;
};

/// The scratch memory of a step whose input, and the source of that input, are one voxel.
std::size_t tableBytesOf(const Step& step, const State& outline) {
  State tiny = outline;
  Image image = tiny.imageNamed(step.input());
  Scan source;
  source.grid = image.grid;
  source.grid.size = image.grid.size = tiny.grid.size = {1, 1, 1};
  image.origin = std::make_shared<const Scan>(source);
  tiny.setImage(step.input(), image);
  return step.scratchBytes(tiny.grid, tiny);
}

StageMemory memoryOf(const Step& step, State outline, unsigned layers) {
  outline.labels.layers.resize(layers);
  outline.labelStyles.clear();
  const std::string image = step.writtenImage().value_or(step.input());
  return {step.operation().name,
          step.operation().writes,
          step.writtenImage().has_value(),
          image,
          step.predict(outline).imageNamed(image).type,
          layers,
          [step, outline](const Grid& grid) { return step.scratchBytes(grid, outline); },
          tableBytesOf(step, outline)};
}

Stage::Reduction reductionOf(const Step& step, const decltype(Footprint::reduce)& reduce) {
  return [step, reduce](const State& slab, const ExecutionContext& context) {
    State focused = slab.focusedOn(step.input());
    reduce(step.resolvedIn(focused), focused, context);
  };
}

/// Runs a step's own passes. Names and ranges of labels are known only once earlier steps have run,
/// so a dry run plans with the label 1 in their place.
void streamResolved(Step step, Streamer& streamer) {
  for (const Parameter& parameter : step.operation().parameters) {
    if (!step.find<LabelQuery>(parameter.name)) continue;
    streamer.runDeferred();
    if (streamer.shared().isDryRun) step.set(parameter.name, Level{1});
  }
  State state = streamer.state();
  const Step resolved = step.resolvedIn(state);
  streamer.setLabelStyles(state.labelStyles);
  step.operation().stream(resolved, streamer);
}

bool hasOwnPasses(const Step& step) {
  const Operation& operation = step.operation();
  if (operation.actsOnEachLabel && mayNameSeveral(step.argument("label"))) return false;
  if (operation.needsWholeVolume != nullptr && operation.needsWholeVolume(step)) return false;
  return operation.stream != nullptr &&
         (operation.writes == Role::Labels || step.input() == kScanName);
}

/// Whether the step's result depends on which labels of its list overlap anywhere in the volume.
bool dependsOnOverlap(const Step& step, unsigned layersBefore) {
  return layersBefore > 1 && step.operation().actsOnEachLabel &&
         mayNameSeveral(step.argument("label")) && sharesVoxels(step);
}

Stage stageOf(const Step& step, const State& outline, unsigned layersBefore, unsigned layers) {
  const Footprint footprint = step.footprint(outline.grid);
  const bool needsWholeVolume =
      (footprint.global && !hasOwnPasses(step)) || dependsOnOverlap(step, layersBefore);
  if (step.operation().outputGrid != nullptr && step.operation().stream == nullptr) {
    throw OutOfMemory(
        fmt::format("{} is not run in slabs, and this job does not fit in memory whole.\n"
                    "Crop or resample in a job of its own first.",
                    step.quoted()));
  }
  const Image& input = outline.imageNamed(step.input());
  const bool fillsMissing = input.mayHaveMissing() && step.operation().writes == Role::Intensities;
  Stage stage{.name = step.quoted(),
              .memory = memoryOf(step, outline, layers),
              .halo = needsWholeVolume ? kMaxSide : footprint.halo.z * (fillsMissing ? 2 : 1),
              .predict = std::bind_front(&Step::predict, step),
              .run = [step](const State& slab, const ExecutionContext& context) {
                return step.run(slab, context);
              }};
  if (footprint.reduceFloats && input.isFloat())
    stage.reductions.push_back(reductionOf(step, footprint.reduceFloats));
  if (footprint.reduce) stage.reductions.push_back(reductionOf(step, footprint.reduce));
  if (needsWholeVolume) stage.reductions.clear();
  if (hasOwnPasses(step)) {
    stage.stream = std::bind_front(streamResolved, step);
    stage.record = std::bind_front(&Step::recordIn, step);
  }
  return stage;
}

/// The bytes of all images and `layers`, where `bytesFor` gives those of a 16-bit volume.
std::size_t bytesOf(const State& outline, std::size_t layers,
                    const std::function<std::size_t(Int3)>& bytesFor) {
  std::size_t bytes = layers * bytesFor(outline.grid.size);
  for (const std::string& name : outline.imageNames()) {
    const Image& image = outline.imageNamed(name);
    bytes += (image.isFloat() ? 2 : 1) * bytesFor(image.grid.size);
    if (image.unmoved) bytes += (image.own().isFloat() ? 2 : 1) * bytesFor(image.own().grid.size);
  }
  return bytes;
}

/// The grid of the largest image, on which any step may work.
Grid largestGrid(const State& outline) {
  Grid grid = outline.grid;
  for (const auto& [name, image] : outline.otherImages) {
    if (voxelCount(image.grid.size) > voxelCount(grid.size)) grid = image.grid;
  }
  return grid;
}

void requireOneGrid(const Steps& steps, const Scan& source) {
  const auto refuse = [](const std::string& why) {
    throw OutOfMemory(
        fmt::format("images on several grids are not run in slabs, and {}.\nCrop or resample each "
                    "image first, or give the work more memory with --memory.",
                    why));
  };
  for (const Step& step : activeSteps(steps)) {
    if (step.operation().move != nullptr) refuse(fmt::format("{} moves an image", step.quoted()));
  }
  for (const auto& [name, image] : source.images) {
    if (!image.scan->labels.layers.empty()) refuse(fmt::format("{} has labels of its own", name));
    if (!coincide(image.scan->grid, source.grid))
      refuse(fmt::format("{} is not on the grid of scan", name));
  }
  bool hasOtherImages = !source.images.empty();
  for (const Step& step : activeSteps(steps)) {
    hasOtherImages = hasOtherImages || step.writtenImage().value_or(step.input()) != kScanName;
    if (step.operation().outputGrid != nullptr && (hasOtherImages || step.inputs().size() > 1))
      refuse(fmt::format("{} changes the grid of one image", step.quoted()));
  }
}

}  // namespace

MemoryRequirement inCoreRequirement(const Engine& engine, const Steps& steps, const Scan& source,
                                    const ResultRequirement& outputs) {
  State outline = bareState(std::make_shared<const Scan>(source));
  const auto imported = static_cast<unsigned>(outline.labels.layers.size());
  unsigned layers = imported;
  const auto volumes = [&] {
    return bytesOf(outline, layers, std::bind_front(&Engine::bytesFor, &engine));
  };
  MemoryRequirement sources{
      bytesOf(outline, layers, [](Int3 size) { return voxelCount(size) * sizeof(Level); }), 0};
  for (const std::string& name : outline.imageNames()) {
    const Scan& loaded = *outline.imageNamed(name).origin;
    if (loaded.exact) sources.host += voxelCount(loaded.grid.size) * bytesOf(loaded.exact->type);
  }
  std::size_t input = engine.isOnHost() ? 0 : volumes();
  std::size_t peak = 0;
  std::vector<StageMemory> stages;
  for (LayerCount count(imported); const Step& step : activeSteps(steps)) {
    const Grid grid = largestGrid(outline);
    layers = std::min(count.after(step, source), std::max(imported, 1U) + 1);
    const StageMemory stage = memoryOf(step, outline, layers);
    outline = step.predict(outline);
    if (step.operation().outputGrid == nullptr) {
      stages.push_back(stage);
      continue;
    }
    const std::size_t onto = stage.variableScratchBytes(grid) + volumes();
    peak = std::max(peak, input + workingBytes(engine, stages, grid, onto));
    input = largestGrid(outline).size == grid.size ? peak
                                                   : volumes();  // the pool frees only other sizes
    stages.clear();
  }
  const MemoryRequirement result = outputs ? outputs(outline.grid.size) : MemoryRequirement{};
  const std::size_t last = workingBytes(engine, stages, largestGrid(outline), result.engine);
  // An export rearranges several layers on the host.
  if (outputs && layers > 1) sources.host += layers * voxelCount(outline.grid.size) * sizeof(Level);
  return sources + MemoryRequirement{result.host, std::max(peak, input + last)};
}

void applySteps(Streamer& streamer, const Steps& steps) {
  const std::shared_ptr<const Scan> source = streamer.state().source;
  requireOneGrid(steps, *source);
  for (LayerCount count(streamer.plannedLayers()); const Step& step : activeSteps(steps))
    streamer.apply(
        stageOf(step, streamer.outline(), streamer.plannedLayers(), count.after(step, *source)));
}

}  // namespace vxs
