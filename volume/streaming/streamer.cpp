#include "volume/streaming/streamer.hpp"

#include <fmt/format.h>
#include <utility>

namespace vxs {
namespace {

SliceSink both(SliceSink first, SliceSink second) {
  if (!first || !second) return first ? first : second;
  return [first = std::move(first), second = std::move(second)](std::span<const std::byte> voxels) {
    first(voxels);
    second(voxels);
  };
}

}  // namespace

Streamer::Streamer(StreamRun& run, const StreamedScan& source)
    : run_(&run),
      source_(source),
      state_(bareState(source.scan)),
      outline_(state_),
      imageSources_(source.images),
      layerSources_(source.labels),
      storedLayers_(static_cast<unsigned>(source.labels.size())),
      plannedLayers_(storedLayers_) {
  imageSources_[kScanName] = source.values;
  for (const std::string& name : state_.imageNames())
    storedImages_[name] = state_.imageNamed(name).type;
}

void Streamer::apply(const Stage& stage) {
  isApplying_ = true;
  reductions_ = {};
  for (const Stage::Reduction& reduce : stage.reductions) runReductionPass(stage, reduce);
  plannedLayers_ = stage.memory.layers;
  if (stage.stream) {
    chosen_.clear();
    stage_ = &stage;
    stage.stream(*this);
    stage.record(state_, std::move(chosen_));
    if (stage.memory.writes == Role::Intensities && stage.memory.image == kScanName)
      state_.isAsLoaded = false;
  } else {
    defer(stage, std::move(reductions_));
  }
  outline_ = stage.predict(outline_);
  outline_.grid = state_.grid;
  isApplying_ = false;
}

void Streamer::defer(const Stage& stage, Reductions reductions) {
  if (stage.halo > 0 || !covers(chain_, stage.memory)) {
    const auto extended = [&] {
      Chain longer{chain_.stages, stage.name, std::min(chain_.halo + stage.halo, kMaxSide)};
      longer.stages.push_back(stage.memory);
      return longer;
    };
    const bool standsAlone = stage.halo == kMaxSide;  // else earlier steps would also run in core
    if (standsAlone || !isWorthwhile(extended(), {})) runDeferred();
    chain_ = extended();
    slicesFor({});
  }
  deferred_.push_back({stage, std::move(reductions)});
}

void Streamer::runReductionPass(const Stage& stage, const Stage::Reduction& reduce) {
  const auto requirement = [&](Int3 size) {
    const Grid slab = slicesOf(state_.grid, {0, size.z});
    return MemoryRequirement{0, workingBytes(run_->engine, {&stage.memory, 1}, slab)};
  };
  const auto visit = [&](const State& slab, const ExecutionContext& context) {
    reduce(slab, context);
    return slab;
  };
  // The noise estimate reads adjacent voxels, so the halo is at least 1 whatever the step's is.
  run({.purpose = fmt::format("the reduction pass for {}", stage.name),
       .halo = std::max(stage.halo, 1),
       .requirement = requirement,
       .visit = visit});
}

void Streamer::runDeferred(Keeps keeps) {
  if (!deferred_.empty()) runAfterDeferred({.purpose = {}, .keeps = keeps});
}

void Streamer::run(const Pass& pass) {
  if (!isApplying_) reductions_ = {};
  if (!deferred_.empty() && !isWorthwhile(chain_, pass)) runDeferred();
  runAfterDeferred(pass);
}

void Streamer::runAfterDeferred(const Pass& pass) {
  const SlabPartition partition = partitionFor(chain_, pass, run_->maxSlices);
  if (partition.own == 0) throwOutOfMemory(chain_, pass);
  std::vector<std::string> parts;
  parts.reserve(deferred_.size() + 1);
  for (const DeferredStage& held : deferred_) parts.push_back(held.stage.name);
  if (!pass.purpose.empty()) parts.push_back(pass.purpose);
  addToPlan({fmt::format("{}", fmt::join(parts, ", ")), partition.count(), partition.own,
             requirementOf(chain_, pass, partition.held)});

  const Grid grid = pass.onto.value_or(state_.grid);
  std::map<std::string, VoxelType> changed = changedImages(chain_);
  if (pass.onto) changed[kScanName] = stage_->memory.type;
  std::map<std::string, SliceSink> imageSinks = pass.outputs.images;
  std::map<std::string, SliceSource> nextImages = imageSources_;
  for (const auto& [name, type] : changed) {
    storedImages_[name] = type;
    if (!pass.keeps.images) continue;
    SpilledVolume spilled = spillVolume(run_->scratch, {grid.size, Role::Intensities, type});
    imageSinks[name] = both(imageSinks[name], std::move(spilled.sink));
    nextImages[name] = std::move(spilled.source);
  }
  const bool spillsLabels = pass.keeps.labels && (pass.onto || changesLabels(chain_, pass));
  std::vector<SpilledVolume> spilledLayers;  // their number shows only in the first slab
  const auto layerSink = [&](std::size_t index) {
    if (!spillsLabels) return pass.outputs.labels;
    if (index == spilledLayers.size())
      spilledLayers.push_back(spillVolume(run_->scratch, {grid.size, Role::Labels}));
    return both(pass.outputs.labels, spilledLayers[index].sink);
  };
  if (!run_->isDryRun) state_ = runOnSlabs(pass, partition, imageSinks, layerSink);

  state_.grid = grid;
  for (auto& [name, image] : state_.otherImages) image.grid = grid;
  imageSources_ = pass.keeps.images ? std::move(nextImages) : decltype(nextImages)();
  if (spillsLabels || !pass.keeps.labels) layerSources_.clear();
  for (SpilledVolume& spilled : spilledLayers) layerSources_.push_back(std::move(spilled.source));
  if (spillsLabels) storedLayers_ = layersAfter(chain_, pass);
  deferred_.clear();
  chain_ = {};
}

std::vector<SlabInput> Streamer::inputsOf(const Pass& pass) const {
  std::vector<SlabInput> inputs;
  inputs.reserve(layerSources_.size() + imageSources_.size());
  for (const SliceSource& source : layerSources_)
    inputs.push_back({{state_.grid.size, Role::Labels}, source});
  for (const auto& [name, source] : imageSources_) {
    if (readsImages(chain_, pass)) inputs.push_back({state_.imageNamed(name).layout(), source});
  }
  return inputs;
}

State Streamer::stateOf(const Pass& pass, const std::vector<VoxelsPtr>& slabs, Slices held) const {
  State state = state_;
  state.grid = slicesOf(state_.grid, held);
  for (auto& [name, image] : state.otherImages) image.grid = state.grid;
  auto next = slabs.begin();
  for (std::size_t i = 0; i < layerSources_.size(); ++i) state.labels.layers.at(i).voxels = *next++;
  for (const auto& [name, source] : imageSources_) {
    if (readsImages(chain_, pass))
      (name == kScanName ? state.intensities : state.otherImages.at(name).intensities) = *next++;
  }
  return state;
}

State Streamer::runOnSlabs(const Pass& pass, const SlabPartition& partition,
                           const std::map<std::string, SliceSink>& imageSinks,
                           const std::function<SliceSink(std::size_t)>& layerSink) {
  State last;
  const auto visit = [&](const std::vector<VoxelsPtr>& slabs, Slices held, Slices own) {
    Progress ofSlab(&run_->progress);
    Slab slab{state_.grid, held, own};
    const ExecutionContext context{run_->engine, ofSlab, &slab, &chosen_};
    last = stateOf(pass, slabs, held);
    for (DeferredStage& next : deferred_) {
      slab.reductions = &next.reductions;
      last = next.stage.run(last, context);
    }
    slab.reductions = &reductions_;
    if (pass.visit) last = pass.visit(last, context);
    advance(1.0 / partition.count());

    std::vector<SlabResult> results;
    const auto store = [&](const VoxelsPtr& voxels, SliceSink sink) {
      if (!voxels || !sink) return;
      results.push_back(
          {voxels, pass.onto ? Slices{0, voxels->size().z} : slab.ownWithin(), std::move(sink)});
    };
    for (const auto& [name, sink] : imageSinks) store(last.imageNamed(name).intensities, sink);
    for (std::size_t i = 0; Layer & layer : last.labels.layers)
      store(std::exchange(layer.voxels, nullptr), layerSink(i++));
    last.intensities.reset();
    for (auto& [name, image] : last.otherImages) image.intensities.reset();
    return results;
  };
  run_->engine.trim();
  forEachSlab(run_->engine, state_.grid.size.z, partition, inputsOf(pass), visit);
  run_->engine.trim();
  return last;
}

void Streamer::advance(double share) const {
  run_->progress.advance(share / static_cast<double>(run_->expectedPasses));
}

std::vector<SlicedLayer> Streamer::layers() const {
  std::vector<SlicedLayer> all;
  all.reserve(layerSources_.size());
  for (std::size_t i = 0; i < layerSources_.size(); ++i)
    all.push_back({layerSources_[i], state_.labels.layers.at(i).labels});
  return all;
}

Streamer Streamer::restartedFromSource() const {
  const auto alone = std::make_shared<Scan>(*source_.scan);
  alone->labels = {};
  alone->images = {};
  Streamer restarted(*run_, {alone, source_.values, {}, source_.heldBytes});
  restarted.stage_ = stage_;
  return restarted;
}

void Streamer::takeValuesOf(const Streamer& other, const std::string& name) {
  setImage(name, other.state_, other.imageSources_.at(kScanName));
  storedImages_[name] = other.storedImages_.at(kScanName);
}

void Streamer::setImage(const std::string& name, Image description, SliceSource values) {
  description.grid = state_.grid;
  description.intensities.reset();
  description.isAsLoaded = false;
  state_.setImage(name, description);
  storedImages_[name] = description.type;
  imageSources_[name] = std::move(values);
}

}  // namespace vxs
