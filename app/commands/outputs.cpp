#include "app/commands/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/commands/job.hpp"
#include "app/report.hpp"
#include "volume/results/mesh.hpp"
#include "volume/results/tables.hpp"

namespace vxs::app {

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
}

}  // namespace

void checkOutputs(const Request& request) {
  const OutputOptions& outputs = request.outputs;
  checkNames(outputs);
  const auto workspace = inputWorkspace(request);
  Steps steps = workspace ? workspace->steps() : Steps{};
  steps.insert(steps.end(), request.steps.begin(), request.steps.end());
  steps = activeSteps(steps);
  const bool importsLabels =
      workspace ? workspace->hasImportedLabels() : !request.inputOptions.labels.empty();
  const auto anyStep = [&](const auto& test) {
    return std::ranges::any_of(steps, test, &Step::operation);
  };
  if (!outputs.measures.empty() &&
      !anyStep([](const Operation& operation) { return operation.name == "measure"; }))
    throw UsageError(
        "--measures: no step measures anything; add one such as --step 'measure name=bone'");

  const bool makesLabels =
      anyStep([](const Operation& operation) { return operation.writes == Role::Labels; });
  bool usesLabels = !outputs.measures.empty();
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
        "nothing to write: give -o, --labels, --mesh, --table, --components or --measures");
  if (makesLabels && steps.back().operation().writes == Role::Labels &&
      !isWorkspaceName(outputs.volume))
    printNotices({"The steps make labels, which -o does not hold; --labels FILE writes them."});
}

Outputs::Outputs(const OutputOptions& options, OutputFiles& files) : options_(options) {
  if (isWorkspaceName(options.volume)) {
    workspace_ = &files.create(options.volume);
  } else if (!options.volume.empty()) {
    volume_.emplace(options.volume, Role::Intensities, files);
  }
  if (!options.labels.empty()) labels_.emplace(options.labels, Role::Labels, files);
  for (const auto& [file, path] : {std::pair{&mesh_, options.mesh},
                                   {&table_, options.table},
                                   {&components_, options.components},
                                   {&measures_, options.measures}}) {
    if (!path.empty()) *file = &files.create(path);
  }
}

void Outputs::write(Engine& engine, const State& state, const Workspace& work,
                    Provenance& provenance, Progress& progress) {
  if (workspace_ != nullptr)
    writeWorkspace(*workspace_, options_.volume, work, engine, state, progress);
  if (volume_) printNotices(volume_->write(engine, state, provenance, options_.type, progress));
  if (labels_) printNotices(labels_->write(engine, state, provenance, std::nullopt, progress));
  State named = state;
  named.labelStyles = stylesToExport(state, provenance);
  named.unit = infoToExport(state, provenance).unit;
  if (mesh_ != nullptr) writeMesh(engine, named, progress);
  if (table_ != nullptr) writeLabelTable(engine, named, *table_, progress);
  if (components_ != nullptr)
    writePieceTable(engine, named, options_.touchByCorners, *components_, progress);
  if (measures_ != nullptr) writeMeasures(state, *measures_);
}

void Outputs::writeMesh(Engine& engine, const State& state, Progress& progress) {
  LabelMeshes meshes = meshesOf(engine, state, progress);
  if (meshes.empty())
    throw FileError(options_.mesh, "no voxel has a label, so there is no surface");
  for (auto& [label, mesh] : meshes) {
    smooth(mesh, options_.meshSmoothing, progress);
    decimate(mesh, options_.meshShare, progress);
  }
  writeMeshes(meshes, state.labelStyles, options_.mesh, *mesh_);
}

}  // namespace vxs::app
