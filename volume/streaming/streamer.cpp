#include "volume/streaming/streamer.hpp"

#include <fmt/format.h>

namespace vxs {
namespace {

SliceSink both(SliceSink first, SliceSink second) {
  if (!first) return second;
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
      sources_{source.values, source.labels} {}

void Streamer::apply(const Stage& stage) {
  isApplying_ = true;
  reductions_ = {};
  for (const Stage::Reduction& reduce : stage.reductions) runReductionPass(stage, reduce);
  if (stage.stream) {
    chosen_.clear();
    stage_ = &stage;
    stage.stream(*this);
    stage.record(state_, std::move(chosen_));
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

void Streamer::runDeferred(ByRole<bool> keeps) {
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
  const ByRole<bool> changes =
      pass.onto ? ByRole<bool>{true, hasLabels()} : changesOf(chain_, pass);
  ByRole<SliceSink> sinks = pass.outputs;
  ByRole<SliceSource> next = sources_;
  for (std::size_t role = 0; role < sinks.size(); ++role) {
    if (!pass.keeps[role]) next[role] = {};
    if (!pass.keeps[role] || !changes[role]) continue;
    SpilledVolume spilled = spillVolume(
        run_->scratch,
        {grid.size, static_cast<Role>(role), role == 0 ? outline_.type : VoxelType::Uint16});
    sinks[role] = both(sinks[role], std::move(spilled.sink));
    next[role] = std::move(spilled.source);
  }
  if (!run_->isDryRun) state_ = runOnSlabs(pass, partition, sinks);
  state_.grid = grid;
  sources_ = std::move(next);
  deferred_.clear();
  chain_ = {};
}

State Streamer::runOnSlabs(const Pass& pass, const SlabPartition& partition,
                           const ByRole<SliceSink>& sinks) {
  State last;
  const auto visit = [&](const ByRole<VoxelsPtr>& input, Slices held, Slices own) {
    Progress ofSlab(&run_->progress);
    Slab slab{state_.grid, held, own};
    const ExecutionContext context{run_->engine, ofSlab, &slab, &chosen_};
    last = state_;
    last.grid = slicesOf(state_.grid, held);
    std::tie(last.intensities, last.labels) = std::tie(input[0], input[1]);
    for (DeferredStage& next : deferred_) {
      slab.reductions = &next.reductions;
      last = next.stage.run(last, context);
    }
    slab.reductions = &reductions_;
    if (pass.visit) last = pass.visit(last, context);
    advance(1.0 / partition.count());
    const bool hasOtherSlices = pass.onto && last.intensities;
    const Slices result = hasOtherSlices ? Slices{0, last.intensities->size().z} : slab.ownWithin();
    return ByRole<SlabResult>{SlabResult{std::move(last.intensities), result},
                              SlabResult{std::move(last.labels), result}};
  };
  ByRole<SliceSource> sources = sources_;
  if (!readsOf(chain_, pass)[0]) sources[0] = {};
  run_->engine.trim();
  forEachSlab(run_->engine, state_.layout(), partition, sources, visit, sinks);
  run_->engine.trim();
  return last;
}

void Streamer::advance(double share) const {
  run_->progress.advance(share / static_cast<double>(run_->expectedPasses));
}

void Streamer::takeValuesOf(const Streamer& other) {
  sources_[0] = other.sources_[0];
  state_.setImage(other.state_);
  outline_.setImage(other.outline_);
}

}  // namespace vxs
