#include "app/batch/output_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/batch/task.hpp"
#include "volume/io/files/new_file.hpp"
#include "volume/io/zarr/zarr.hpp"
#include "volume/pipeline/job_export.hpp"
#include "volume/pipeline/job_input.hpp"

namespace vxs::app::batch {
namespace {

std::vector<Path*> namesIn(OutputOptions& outputs) {
  std::vector<Path*> names{&outputs.volume,     &outputs.labels,     &outputs.mesh,
                           &outputs.table,      &outputs.components, &outputs.measures,
                           &outputs.curves,     &outputs.summary,    &outputs.structureSet,
                           &outputs.classifier, &outputs.instances,  &outputs.branches,
                           &outputs.histogram,  &outputs.profile,    &outputs.report};
  for (auto& [image, path] : outputs.saved) names.push_back(&path);
  for (auto& [image, path] : outputs.transforms) names.push_back(&path);
  std::erase_if(names, [](const Path* name) { return name->empty(); });
  return names;
}

bool endsWithLabels(const Request& request) {
  if (anyStepWrites(request.steps, Role::Labels) || importsLabels(request)) return true;
  const auto workspace = inputWorkspace(request);
  return workspace &&
         (workspace->hasImportedLabels() || anyStepWrites(workspace->steps(), Role::Labels));
}

std::string entryNamed(const Path& output) {
  std::string name = output.lexically_normal();
  if (name.ends_with('/')) name.pop_back();
  return name;
}

void requirePlainNames(OutputOptions outputs) {
  std::set<std::string> seen;
  for (const Path* path : namesIn(outputs)) {
    const std::string name = entryNamed(*path);
    if (!isPlainName(name) || name == "-" || isHiddenName(name)) {
      throw UsageError(fmt::format(
          "{}: in a batch, an output is a plain name, such as volume.nii.gz or dicom/, which is "
          "written in each input's folder",
          displayName(*path)));
    }
    // An image and its labels can share a Zarr store.
    const bool mayShare = path == &outputs.labels && hasSuffix(name, zarr::kSuffix);
    if (!seen.insert(name).second && !mayShare)
      throw UsageError(fmt::format("{}: two outputs would share this name", displayName(*path)));
  }
}

void checkFor(const Case& one, Request request) {
  for (ImageInput& image : request.images) image.path = image.name;  // only outputs are checked
  request = requestFor(request, one.scan, one.companions);
  request.outputs = outputsIn({}, request);
  checkOutputs(request, [](const std::string& /*repeated for each input*/) {});
}

/// Whether an input brings steps or labels of its own, with which the outputs make sense.
bool suitsOwnFiles(const Case& one, const Request& request) {
  if (!isWorkspaceName(one.scan) && !one.companions.contains(kLabelsColumn)) return false;
  try {
    checkFor(one, request);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void checkOutputNames(const Request& request, const std::vector<Case>& cases) {
  requirePlainNames(request.outputs);
  try {
    checkFor({}, request);
  } catch (const UsageError&) {
    if (std::ranges::none_of(cases, [&](const Case& one) { return suitsOwnFiles(one, request); }))
      throw;
  }
}

OutputOptions outputsIn(const Path& folder, const Request& request) {
  OutputOptions outputs = request.outputs;
  if (namesIn(outputs).empty()) {
    outputs.volume = "volume.nii.gz";
    if (endsWithLabels(request)) {
      outputs.labels = "labels.nii.gz";
      outputs.table = "table.csv";
    }
  }
  for (Path* name : namesIn(outputs)) *name = folder / name->lexically_normal();
  return outputs;
}

}  // namespace vxs::app::batch
