#include "volume/pipeline/job_export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "volume/analysis/mesh.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/pipeline/job_input.hpp"

namespace vxs {

namespace {

void checkNames(const OutputOptions& outputs) {
  if (isWorkspaceName(outputs.volume)) {
    if (outputs.anonymize || outputs.type) {
      throw UsageError(
          fmt::format("{}: a workspace refers to its source as it is, so it takes no --anonymize "
                      "or --output-type",
                      displayName(outputs.volume)));
    }
  } else if (!outputs.volume.empty()) {
    outputFormatOf(outputs.volume, Role::Intensities);
  }
  if (!outputs.labels.empty()) outputFormatOf(outputs.labels, Role::Labels);
  if (!outputs.mesh.empty()) checkMeshName(outputs.mesh);
  for (const Path& path : {outputs.table, outputs.components, outputs.measures}) {
    if (!path.empty() && !hasSuffix(path, ".csv"))
      throw UsageError(fmt::format("{}: a table's name must end in .csv", displayName(path)));
  }
  if (const Path& path = outputs.summary; !path.empty() && path != "-" && !hasSuffix(path, ".json"))
    throw UsageError(
        fmt::format("{}: a summary's name must end in .json, or be -", displayName(path)));
}

}  // namespace

void checkOutputs(const JobSpec& spec, const NoticeSink& notify) {
  const OutputOptions& outputs = spec.outputs;
  checkNames(outputs);
  const auto workspace = inputWorkspace(spec);
  Steps steps = workspace ? workspace->steps() : Steps{};
  steps.insert(steps.end(), spec.steps.begin(), spec.steps.end());
  steps = activeSteps(steps);
  const bool importsLabels =
      workspace ? workspace->hasImportedLabels() : !spec.inputOptions.labels.empty();
  const auto isMeasure = [](const Step& step) { return step.operation().name == "measure"; };
  if (!outputs.measures.empty() && std::ranges::none_of(steps, isMeasure))
    throw UsageError(
        "--measures: no step measures anything; add one such as --step 'measure name=bone'");

  const bool makesLabels = anyStepWrites(steps, Role::Labels);
  bool usesLabels = !outputs.measures.empty() || !outputs.summary.empty();
  for (const auto& [option, path] : {std::pair{"--labels", outputs.labels},
                                     {"--mesh", outputs.mesh},
                                     {"--table", outputs.table},
                                     {"--components", outputs.components}}) {
    if (path.empty()) continue;
    usesLabels = true;
    if (!makesLabels && !importsLabels)
      throw UsageError(fmt::format(
          "{}: no step makes labels; add one such as --step 'threshold min=300'", option));
  }
  if (usesLabels) return;
  if (outputs.volume.empty())
    throw UsageError(
        "nothing to write: give -o, --labels, --mesh, --table, --components, --measures or "
        "--summary");
  if (makesLabels && steps.back().operation().writes == Role::Labels &&
      !isWorkspaceName(outputs.volume))
    notify("The steps make labels, which -o does not hold; --labels FILE writes them.");
}

JobExport::JobExport(const OutputOptions& options, OutputFiles& files, ScratchFolder& scratch,
                     NoticeSink notify)
    : options_(options),
      scratch_(scratch),
      notify_(std::move(notify)),
      componentStatistics_(options.touchByCorners ? Connectivity::Corners : Connectivity::Faces,
                           scratch) {
  if (isWorkspaceName(options.volume)) {
    workspace_ = &files.create(options.volume);
  } else if (!options.volume.empty()) {
    volume_.emplace(options.volume, Role::Intensities, files);
  }
  if (!options.labels.empty()) labels_.emplace(options.labels, Role::Labels, files);
  if (volume_) volume_->checkDestination();
  if (labels_) labels_->checkDestination();
  for (const auto& [file, path] : {std::pair{&mesh_, options.mesh},
                                   {&table_, options.table},
                                   {&components_, options.components},
                                   {&measures_, options.measures}}) {
    if (!path.empty()) *file = &files.create(path);
  }
}

std::size_t JobExport::bufferBytes(Int3 size) const {
  return (volume_ ? volume_->bufferBytes(size) : 0) + (labels_ ? labels_->bufferBytes(size) : 0);
}

MemoryRequirement JobExport::requirementFor(Int3 size, bool inSlabs) const {
  // Budget one slice for reading the input, and one for each volume that is written.
  constexpr std::size_t kForASample = 4;
  const std::size_t files = 1 + (volume_ ? 1 : 0) + (labels_ ? 1 : 0);
  MemoryRequirement requirement{
      files * kForASample * voxelCount({size.x, size.y, 1}) + bufferBytes(size), 0};
  if (mesh_ != nullptr) requirement.host += MeshExport::bytesFor(size);
  return components_ != nullptr
             ? requirement + ComponentStatisticsAccumulator::requirementFor(size, inSlabs)
             : requirement;
}

void JobExport::write(Engine& engine, const State& state, const Workspace& workspace,
                      Provenance& provenance, const MemoryBudget& budget, std::size_t spareBytes,
                      Progress& progress) {
  if (workspace_ != nullptr)
    writeWorkspace(*workspace_, options_.volume, workspace, engine, state, progress);
  progress.restart(components_ != nullptr ? 12 : 1);
  if (volume_ && volume_->needsRange(state)) volume_->findRange(state, {engine, progress});
  take(state, {engine, progress}, provenance, spareBytes);
  const ByRole<SliceSink> all = sinks(progress);
  for (const auto& [voxels, sink] :
       {std::pair{state.intensities, all[0]}, {state.labels, all[1]}}) {
    if (!sink || !voxels) continue;
    progress.restart(state.grid.size.z);
    engine.download(*voxels, [&, &append = sink](Slices slab, std::span<const std::byte> bytes) {
      append(bytes);
      progress.advance(slab.count);
    });
  }
  finish(state, provenance, budget, progress);
}

void JobExport::stream(Streamer& streamer, Provenance& provenance) {
  StreamRun& run = streamer.shared();
  const bool measures = table_ != nullptr || components_ != nullptr;
  const ByRole<SliceSink> all = sinks(run.progress);
  if (volume_ && volume_->needsRange(streamer.outline())) {
    streamer.run({.purpose = "the range of the values",
                  .requirement =
                      [&](Int3 size) {
                        return MemoryRequirement{0, run.engine.bytesFor(size)};
                      },
                  .visit =
                      [&](const State& slab, const ExecutionContext& context) {
                        volume_->findRange(slab, context);
                        return slab;
                      }});
  }
  if (measures || all[0] || all[1]) {
    const int depth = streamer.state().grid.size.z;
    streamer.run({.purpose = bufferBytes(streamer.state().grid.size) > 0
                                 ? "writing OME-Zarr in rows of chunks"
                                 : "writing the outputs",
                  .halo = measures ? kHaloOfSums : 0,
                  .readsValues = measures || volume_,
                  .requirement = [&](Int3 size) { return requirementFor(size, size.z < depth); },
                  .visit =
                      [&](const State& slab, const ExecutionContext& context) {
                        take(slab, context, provenance, 0);
                        return slab;
                      },
                  .outputs = all,
                  .keeps = {false, false}});
  }
  streamer.runDeferred({false, false});
  if (run.isDryRun) return;
  notifyAll(notify_, streamer.state().notices);
  finish(streamer.state(), provenance, run.budget, run.progress);
}

void JobExport::take(const State& part, const ExecutionContext& context, Provenance& provenance,
                     std::size_t spareBytes) {
  if (!std::exchange(hasBegun_, true)) {
    State whole = part;
    whole.grid = context.whole(part.grid);
    if (volume_) volume_->begin(whole, provenance, options_.type);
    if (labels_) labels_->begin(whole, provenance, std::nullopt);
    if (mesh_ != nullptr)
      surfaces_.emplace(options_, whole.grid, part.grid.size, spareBytes, scratch_);
  }
  if (volume_) volume_->checkValues(*part.intensities, context);
  if (table_ != nullptr) labelSums_.add(context, part);
  if (components_ != nullptr) componentStatistics_.add(context, part);
}

ByRole<SliceSink> JobExport::sinks(const Progress& progress) {
  ByRole<SliceSink> all;
  if (volume_) all[0] = std::bind_front(&VolumeExport::append, &*volume_);
  if (!labels_ && mesh_ == nullptr) return all;
  all[1] = [&](std::span<const std::byte> slices) {
    if (labels_) labels_->append(slices);
    if (surfaces_) surfaces_->append(spanOf<Level>(slices), progress);
  };
  return all;
}

void JobExport::finish(const State& whole, const Provenance& provenance, const MemoryBudget& budget,
                       Progress& progress) {
  // The volume is finished first, because a DICOM SEG refers to the series that was written.
  if (volume_) notifyAll(notify_, volume_->finish());
  if (labels_) notifyAll(notify_, labels_->finish());
  const State named = stateToExport(whole, provenance);
  if (table_ != nullptr)
    writeStatistics(
        named, [&](const auto& row) { labelSums_.report(named, row); }, *table_, progress);
  if (components_ != nullptr)
    writeStatistics(
        named, [&](const auto& row) { componentStatistics_.report(named, row); }, *components_,
        progress);
  if (surfaces_) surfaces_->write(named.labelStyles, budget, *mesh_, progress);
  if (measures_ != nullptr) writeMeasures(named, *measures_);
}

void exportState(Engine& engine, const State& state, const OutputOptions& options,
                 Provenance& provenance, const MemoryBudget& budget, OutputFiles& files,
                 Progress& progress, const NoticeSink& notify) {
  if (!options.volume.empty()) outputFormatOf(options.volume, Role::Intensities);
  if (!options.labels.empty() && !state.labels)
    throw FileError(options.labels, "there are no labels to write");
  if (!options.mesh.empty()) checkMeshName(options.mesh);
  ScratchFolder scratch;
  JobExport outputs(options, files, scratch, notify);
  outputs.write(engine, state, {}, provenance, budget,
                budget.spareBeside(outputs.requirementFor(state.grid.size, false)), progress);
}

}  // namespace vxs
