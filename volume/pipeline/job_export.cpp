#include "volume/pipeline/job_export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/io/classifier/classifier_file.hpp"
#include "volume/pipeline/job_input.hpp"
#include "volume/pipeline/transform_export.hpp"

namespace vxs {

void checkOutputFormats(const OutputOptions& outputs) {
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
  if (!outputs.structureSet.empty() && !hasSuffix(outputs.structureSet, ".dcm"))
    throw UsageError(fmt::format("{}: a structure set's name must end in .dcm",
                                 displayName(outputs.structureSet)));
  for (const auto& [name, path] : outputs.saved) outputFormatOf(path, Role::Intensities);
  for (const auto& [name, path] : outputs.transforms) checkTransformName(path);
  if (!outputs.instances.empty()) outputFormatOf(outputs.instances, Role::Intensities);
  if (!outputs.report.empty() && !hasSuffix(outputs.report, ".html"))
    throw UsageError(
        fmt::format("{}: a report's name must end in .html", displayName(outputs.report)));
  if (!outputs.mesh.empty()) meshFormatOf(outputs.mesh);
  for (const Path& path : {outputs.table, outputs.components, outputs.measures, outputs.curves,
                           outputs.branches, outputs.histogram, outputs.profile}) {
    if (!path.empty() && !hasSuffix(path, ".csv"))
      throw UsageError(fmt::format("{}: a table's name must end in .csv", displayName(path)));
  }
  if (const Path& path = outputs.summary; !path.empty() && path != "-" && !hasSuffix(path, ".json"))
    throw UsageError(
        fmt::format("{}: a summary's name must end in .json, or be -", displayName(path)));
}

namespace {

void noticeUnusedImage(const Steps& steps, const OutputOptions& outputs, const NoticeSink& notify) {
  if (steps.empty() || isWorkspaceName(outputs.volume) || !outputs.report.empty() ||
      steps.back().operation().name == kSkeletonStep || steps.back().operation().move != nullptr)
    return;
  if (const std::string name = steps.back().writtenImage().value_or(kScanName);
      name != kScanName && name != outputs.measuredImage && !outputs.saved.contains(name))
    notify(fmt::format(
        "The last step makes the image {0}, which no output holds; --save {0}=FILE writes it.",
        name));
}

}  // namespace

void checkOutputs(const JobSpec& spec, const NoticeSink& notify) {
  const OutputOptions& outputs = spec.outputs;
  checkOutputFormats(outputs);
  const auto workspace = inputWorkspace(spec);
  Steps steps = workspace ? workspace->steps() : Steps{};
  steps.insert(steps.end(), spec.steps.begin(), spec.steps.end());
  steps = activeSteps(steps);
  const bool hasLabels = workspace ? workspace->hasImportedLabels() : importsLabels(spec);
  const auto lacks = [&](std::string_view name) {
    return std::ranges::none_of(steps,
                                [&](const Step& step) { return step.operation().name == name; });
  };
  if (!outputs.classifier.empty() && lacks("classify"))
    throw UsageError("--classifier: no step learns anything; add --step classify");
  if (!outputs.branches.empty() && lacks(kSkeletonStep))
    throw UsageError("--branches: no step makes a skeleton; add --step skeleton");
  if (!outputs.measures.empty() && std::ranges::none_of(steps, [](const Step& step) {
        return step.operation().records.has_value();
      }))
    throw UsageError(
        "--measures: no step measures anything; add one such as --step 'measure name=bone'");

  const bool makesLabels = anyStepWrites(steps, Role::Labels);
  bool usesLabels = !outputs.measures.empty() || !outputs.summary.empty() ||
                    !outputs.classifier.empty() || !outputs.report.empty();
  for (const auto& [option, path] : {std::pair{"--labels", outputs.labels},
                                     {"--rtstruct", outputs.structureSet},
                                     {"--mesh", outputs.mesh},
                                     {"--table", outputs.table},
                                     {"--components", outputs.components},
                                     {"--instances", outputs.instances},
                                     {"--branches", outputs.branches},
                                     {"--histogram", outputs.histogram},
                                     {"--profile", outputs.profile},
                                     {"--curves", outputs.curves}}) {
    if (path.empty()) continue;
    usesLabels = true;
    if (!makesLabels && !hasLabels)
      throw UsageError(fmt::format(
          "{}: no step makes labels; add one such as --step 'threshold min=300'", option));
  }
  noticeUnusedImage(steps, outputs, notify);
  if (usesLabels) return;
  if (outputs.volume.empty() && outputs.saved.empty() && outputs.transforms.empty())
    throw UsageError(
        "nothing to write: give -o, --save, --labels, --rtstruct, --mesh, --table, --components, "
        "--curves, --classifier, --transform, --measures, --summary or --report");
  if (makesLabels && steps.back().operation().writes == Role::Labels &&
      !isWorkspaceName(outputs.volume))
    notify("The steps make labels, which -o does not hold; --labels FILE writes them.");
}

JobExport::JobExport(const OutputOptions& options, OutputFiles& files, ScratchFolder& scratch,
                     NoticeSink notify)
    : options_(options),
      scratch_(scratch),
      notify_(std::move(notify)),
      measurements_(options, files, scratch) {
  if (isWorkspaceName(options.volume)) {
    workspace_ = &files.create(options.volume);
  } else if (!options.volume.empty()) {
    images_.emplace_back(kScanName, options.volume, files);
  }
  for (const auto& [name, path] : options.saved) images_.emplace_back(name, path, files);
  if (!options.labels.empty()) labels_.emplace_back(options.labels, files);
  if (!options.structureSet.empty())
    labels_.emplace_back(options.structureSet, files, kStructureSetSuffix);
  for (const ImageOutput& image : images_) image.file.checkDestination();
  for (const LabelExport& file : labels_) file.checkDestination();
  for (const auto& [file, path] : {std::pair{&mesh_, options.mesh},
                                   {&measures_, options.measures},
                                   {&curves_, options.curves},
                                   {&classifier_, options.classifier}}) {
    if (!path.empty()) *file = &files.create(path);
  }
  for (const auto& [name, path] : options.transforms) transforms_[name] = &files.create(path);
}

std::size_t JobExport::bufferBytes(Int3 size) const {
  std::size_t bytes = 0;
  for (const LabelExport& file : labels_) bytes += file.bufferBytes(size);
  for (const ImageOutput& image : images_) bytes += image.file.bufferBytes(size);
  return bytes;
}

MemoryRequirement JobExport::requirementFor(Int3 size, bool inSlabs) const {
  // Budget one slice for reading the input, and one for each volume that is written.
  constexpr std::size_t kForASample = 4;
  const std::size_t files = 1 + images_.size() + labels_.size();
  MemoryRequirement requirement{
      files * kForASample * voxelCount({size.x, size.y, 1}) + bufferBytes(size), 0};
  if (mesh_ != nullptr) requirement = requirement + MeshExport::requirementFor(size);
  return requirement + measurements_.requirementFor(size, inSlabs);
}

void JobExport::write(Engine& engine, const State& state, const Workspace& workspace,
                      Provenance& provenance, const MemoryBudget& budget, std::size_t spareBytes,
                      Progress& progress) {
  if (workspace_ != nullptr)
    writeWorkspace(*workspace_, options_.volume, workspace, engine, state, progress);
  isLayered_ = takesLabels() && state.labels.layers.size() > 1;
  progress.restart(options_.components.empty() ? 1 : 12);
  for (ImageOutput& image : images_) {
    if (const State own = state.focusedOn(image.name); image.file.needsRange(own))
      image.file.findRange(own, {engine, progress});
  }
  take(state, {engine, progress}, provenance, spareBytes);
  if (isLayered_)
    takeLayers(state, slicesOf(downloaded(engine, state.labels)), provenance, progress);

  const auto download = [&](const Voxels& voxels, const SliceSink& sink) {
    progress.restart(voxels.size().z);
    engine.download(voxels, [&](Slices slab, std::span<const std::byte> bytes) {
      sink(bytes);
      progress.advance(slab.count);
    });
  };
  const Streamer::Outputs all = sinks();
  for (const auto& [name, sink] : all.images) download(*state.imageNamed(name).intensities, sink);
  if (all.labels && !state.labels.empty()) download(*state.labels.only(), all.labels);
  finish(state, provenance, budget, {engine, progress});
}

void JobExport::stream(Streamer& streamer, Provenance& provenance) {
  StreamRun& run = streamer.shared();
  isLayered_ = takesLabels() && streamer.plannedLayers() > 1;
  for (const auto& [name, image] : streamer.outline().otherImages) otherGrids_[name] = image.grid;
  for (ImageOutput& image : images_) {
    if (!image.file.needsRange(streamer.outline().imageNamed(image.name))) continue;
    streamer.run({.purpose = "the range of the values",
                  .requirement =
                      [&](Int3 size) {
                        return MemoryRequirement{0, run.engine.bytesFor(size)};
                      },
                  .visit =
                      [&](const State& slab, const ExecutionContext& context) {
                        image.file.findRange(slab.focusedOn(image.name), context);
                        return slab;
                      }});
  }
  const bool measures = measurements_.takesVoxels();
  if (measures || !images_.empty() || takesLabels() || mesh_ != nullptr) {
    const Grid& grid = streamer.state().grid;
    streamer.run(
        {.purpose = bufferBytes(grid.size) > 0 ? "writing OME-Zarr in rows of chunks"
                                               : "writing the outputs",
         .halo = std::max(measurements_.haloFor(grid), mesh_ != nullptr ? MarchingCubes::kHalo : 0),
         .readsValues =
             measures || !images_.empty() || options_.surfaces.surface == MeshSurface::Smooth,
         .requirement = [&](Int3 size) { return requirementFor(size, size.z < grid.size.z); },
         .visit =
             [&](const State& slab, const ExecutionContext& context) {
               take(slab, context, provenance, 0);
               return slab;
             },
         .outputs = sinks(),
         .keeps = {false, isLayered_}});
  }
  streamer.runDeferred({false, false});
  if (run.isDryRun) return;
  notifyAll(notify_, streamer.state().notices);
  if (isLayered_) takeLayers(streamer.state(), streamer.layers(), provenance, run.progress);
  finish(streamer.state(), provenance, run.budget, {run.engine, run.progress});
}

void JobExport::take(const State& part, const ExecutionContext& context, Provenance& provenance,
                     std::size_t spareBytes) {
  if (!std::exchange(hasBegun_, true)) {
    const auto whole = [&](const std::string& name) {
      State own = part.focusedOn(name);
      own.grid = otherGrids_.contains(name) ? otherGrids_.at(name) : context.whole(own.grid);
      return own;
    };
    for (auto& [name, file, ownProvenance] : images_) {
      if (name != kScanName) ownProvenance = provenance.ofImage(whole(name));
      file.begin(whole(name), ownProvenance ? *ownProvenance : provenance, options_.type);
    }
    for (LabelExport& file : labels_) {
      if (!isLayered_) file.begin(whole(kScanName), provenance);
    }
    if (mesh_ != nullptr)
      surfaces_.emplace(options_, context.whole(part.grid), spareBytes, scratch_);
  }
  for (ImageOutput& image : images_)
    image.file.checkValues(*part.imageNamed(image.name).intensities, context);
  if (surfaces_) surfaces_->add(context, part);
  measurements_.take(part, context);
}

Streamer::Outputs JobExport::sinks() {
  Streamer::Outputs all;
  for (const ImageOutput& image : images_) {
    all.images[image.name] = [&](std::span<const std::byte> slices) {
      for (ImageOutput& other : images_) {
        if (other.name == image.name) other.file.append(slices);
      }
    };
  }
  if (!takesLabels() || isLayered_) return all;
  all.labels = [&](std::span<const std::byte> slices) {
    for (LabelExport& file : labels_) file.append(slices);
  };
  return all;
}

void JobExport::takeLayers(const State& whole, const std::vector<SlicedLayer>& layers,
                           Provenance& provenance, Progress& progress) {
  const std::vector<SlicedLayer> packed = packLayers(layers, whole.grid.size, progress);
  for (LabelExport& file : labels_) file.write(whole, packed, provenance, progress);
}

void JobExport::finish(const State& whole, Provenance& provenance, const MemoryBudget& budget,
                       const ExecutionContext& context) {
  if (!whole.lackOfInput.empty()) throw Error(whole.lackOfInput);
  if (classifier_ != nullptr) {
    if (!whole.classifier) throw FileError(options_.classifier, "no step has learnt a classifier");
    classifier_->writeText(toJsonText(*whole.classifier));
  }
  for (const auto& [name, file] : transforms_)
    writeTransform(context, whole, name, options_.transforms.at(name), *file);
  // The images are finished first, because a DICOM SEG refers to the series that was written.
  for (ImageOutput& image : images_) notifyAll(notify_, image.file.finish());
  for (LabelExport& file : labels_) notifyAll(notify_, file.finish());
  const State named = stateToExport(whole.focusedOn(options_.measuredImage), provenance);
  notifyAll(notify_, measurements_.finish(whole, context, provenance));
  if (surfaces_) surfaces_->write(named.labelStyles, budget, *mesh_, context.progress);
  if (measures_ != nullptr) writeMeasures(named, *measures_);
}

void JobExport::writeTimeCurves(const State& state, const std::vector<TimePoint>& points,
                                const Provenance& provenance) {
  writeCurves(stateToExport(state.focusedOn(options_.measuredImage), provenance), points, *curves_,
              options_.columns);
}

void exportState(Engine& engine, const State& state, const OutputOptions& options,
                 Provenance& provenance, const MemoryBudget& budget, OutputFiles& files,
                 Progress& progress, const NoticeSink& notify) {
  if (!options.volume.empty()) outputFormatOf(options.volume, Role::Intensities);
  if (!options.labels.empty() && state.labels.empty())
    throw FileError(options.labels, "there are no labels to write");
  if (!options.mesh.empty()) meshFormatOf(options.mesh);
  ScratchFolder scratch;
  JobExport outputs(options, files, scratch, notify);
  outputs.write(engine, state, {}, provenance, budget,
                budget.spareBeside(outputs.requirementFor(state.grid.size, false)), progress);
}

}  // namespace vxs
