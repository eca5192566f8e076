// Planning for `Streamer`: chooses the slab thickness of each pass to fit the memory budget.

#include <fmt/core.h>

#include "volume/core/text.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs {

// `workingBytes` depends only on the two intensity and two label steps that need most scratch.
bool Streamer::covers(const Chain& chain, const StageMemory& stage) const {
  const auto takesNoLess = [&](const StageMemory& other) {
    return other.kind == stage.kind && other.type == stage.type && other.image == stage.image &&
           other.layers >= stage.layers &&
           std::ranges::all_of(std::array{1, state_.grid.size.z}, [&](int depth) {
             const Grid slab = slicesOf(state_.grid, {0, depth});
             return other.scratchBytes(slab) >= stage.scratchBytes(slab);
           });
  };
  return std::ranges::count_if(chain.stages, takesNoLess) >= 2;
}

bool Streamer::readsImages(const Chain& chain, const Pass& pass) {
  return pass.readsValues || !chain.stages.empty();
}

std::map<std::string, VoxelType> Streamer::changedImages(const Chain& chain) {
  std::map<std::string, VoxelType> changed;
  for (const StageMemory& stage : chain.stages) {
    if (stage.writesImage) changed[stage.image] = stage.type;
  }
  return changed;
}

bool Streamer::changesLabels(const Chain& chain, const Pass& pass) {
  return pass.writesLabels ||
         std::ranges::count(chain.stages, std::optional(Role::Labels), &StageMemory::writes) > 0;
}

unsigned Streamer::layersAfter(const Chain& chain, const Pass& pass) const {
  unsigned layers = pass.writesLabels ? plannedLayers_ : storedLayers_;
  for (const StageMemory& stage : chain.stages) layers = std::max(layers, stage.layers);
  return layers;
}

int Streamer::haloOf(const Chain& chain, const Pass& pass) {
  return std::min(pass.halo + chain.halo, kMaxSide);
}

MemoryRequirement Streamer::requirementOf(const Chain& chain, const Pass& pass, int held) const {
  const Engine& engine = run_->engine;
  Grid grid = state_.grid;
  const std::size_t copies = held < grid.size.z ? 2 : 1;
  grid.size.z = held;
  // Volumes are counted in units of 16 bits a voxel.
  const auto unitsOf = [](VoxelType type) { return bytesOf(type) / sizeof(Level); };
  std::size_t read = storedLayers_;
  for (const auto& [name, type] : storedImages_)
    read += readsImages(chain, pass) ? unitsOf(type) : 0;
  std::size_t beingWritten = 0;  // a result is written while the next slab's is computed
  std::size_t staged = pass.outputs.labels ? 1 : 0;
  for (const auto& [name, sink] : pass.outputs.images)
    staged = std::max(staged, unitsOf(outline_.imageNamed(name).type));
  for (const auto& [name, type] : changedImages(chain)) {
    if (pass.onto || !(pass.keeps.images || pass.outputs.images.contains(name))) continue;
    beingWritten += unitsOf(type);
    staged = std::max(staged, unitsOf(type));
  }
  const unsigned layers = layersAfter(chain, pass);
  if (!pass.onto && changesLabels(chain, pass) && (pass.keeps.labels || pass.outputs.labels)) {
    beingWritten += layers;
    staged = std::max<std::size_t>(staged, 1);
  }
  const MemoryRequirement own =
      pass.requirement ? pass.requirement(grid.size) : MemoryRequirement{};
  const std::size_t volumes =
      copies * read + (copies - 1) * beingWritten + (pass.writesLabels ? 2 * layers - 1 : 0);
  return {
      own.host + (engine.isOnHost() ? 0 : (copies * read + staged) * stagingBytes(grid.size)),
      workingBytes(engine, chain.stages, grid, own.engine) + volumes * engine.bytesFor(grid.size)};
}

bool Streamer::holds(const MemoryRequirement& requirement) const {
  return run_->budget.holds(requirement + MemoryRequirement{source_.heldBytes, 0});
}

SlabPartition Streamer::partitionFor(const Chain& chain, const Pass& pass, int maxSlices) const {
  const Int3 size = state_.grid.size;
  const int halo = haloOf(chain, pass);
  const int margins = 2 * halo + pass.overlap;
  // Deferred steps may count voxels, so a pass that runs any must cover all slices.
  const Slices range = pass.range && chain.stages.empty() ? *pass.range : Slices{0, size.z};
  const auto fits = [&](int held) { return holds(requirementOf(chain, pass, held)); };

  // Slabs above this size are no faster, and leave less I/O to overlap with computation.
  constexpr std::int64_t kEnoughVoxels = 1 << 26;
  const int enough = static_cast<int>(std::clamp<std::int64_t>(
      kEnoughVoxels / size.x / size.y, std::min(8 * margins + 1, kMaxSide), kMaxSide));
  const int wanted = std::min({pass.slices.value_or(enough), maxSlices, range.count});
  if (wanted + margins >= size.z && fits(size.z)) {
    // If a slab holds the whole volume anyway, use several only if the caller asked for them.
    const bool isAsked = margins < kMaxSide && (pass.slices || maxSlices < kMaxSide);
    return {range, isAsked ? wanted : range.count, halo, size.z};
  }
  int own = 0;
  for (int most = std::min(wanted, size.z - 1 - margins); own < most;) {
    const int middle = (own + most + 1) / 2;
    fits(middle + margins) ? own = middle : most = middle - 1;
  }
  if (own == 0 && fits(size.z)) return {range, range.count, halo, size.z};
  return {range, own, halo, own + margins};
}

int Streamer::slicesFor(const Pass& pass) const {
  const int own = partitionFor(chain_, pass, run_->maxSlices).own;
  if (own == 0) throwOutOfMemory(chain_, pass);
  return own;
}

bool Streamer::isWorthwhile(const Chain& chain, const Pass& pass) const {
  // If a slab is thinner than its halo, two thirds of the work is wasted, so add a pass instead.
  const SlabPartition partition = partitionFor(chain, pass, kMaxSide);
  return partition.own > 0 &&
         (partition.own >= partition.before || partition.own == partition.range.count);
}

void Streamer::throwOutOfMemory(const Chain& chain, const Pass& pass) const {
  const Int3 size = state_.grid.size;
  const int halo = haloOf(chain, pass);
  const int thinnest = std::min(2 * halo + pass.overlap + 1, size.z);
  const MemoryRequirement requirement =
      requirementOf(chain, pass, thinnest) + MemoryRequirement{source_.heldBytes, 0};
  const std::string what = chain.stages.empty() ? pass.purpose : chain.lastName;
  const std::string how = halo == kMaxSide ? "cannot run in slabs: on" : "needs slabs of";
  constexpr std::size_t kLongestName = 100;
  throw OutOfMemory(fmt::format(
      "{:.{}} {} {} voxels{} it {}.\nCrop or resample first, or give it more with --memory{}.",
      what, kLongestName, how, formatSize({size.x, size.y, thinnest}),
      halo == kMaxSide ? "" : ": for those", run_->budget.shortfall(requirement),
      run_->engine.isOnHost() ? "" : " or --engine cpu"));
}

void Streamer::addToPlan(PlannedPass pass) {
  pass.requirement.host += source_.heldBytes;
  if (!run_->budget.holds(pass.requirement))
    throw OutOfMemory(
        fmt::format("{} {}.", pass.purpose, run_->budget.shortfall(pass.requirement)));
  run_->passes.push_back(std::move(pass));
}

}  // namespace vxs
