#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/commands/commands.hpp"
#include "gl/marks/annotations.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"
#include "volume/io/common/restack.hpp"
#include "volume/io/labels.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/pipeline/job_input.hpp"

namespace vxs::app {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const glm::dvec3& vector) {
  return {vector.x + 0.0, vector.y + 0.0, vector.z + 0.0};  // adding 0.0 turns -0 into 0
}

Json paddingOf(const Scan& scan) {
  if (!scan.padding) return nullptr;
  const auto [low, high] = scan.scale.values(scan.padding->levels);
  return {low, high};
}

Json toJson(const Scan& scan) {
  const Grid& grid = scan.grid;
  return {{"size", {grid.size.x, grid.size.y, grid.size.z}},
          {"spacing", toJson(grid.spacing)},
          {"spacingKnown", grid.spacingKnown},
          {"origin", toJson(grid.origin)},
          {"direction",
           {toJson(grid.direction[0]), toJson(grid.direction[1]), toJson(grid.direction[2])}},
          {"min", scan.range.low},
          {"max", scan.range.high},
          {"padding", paddingOf(scan)},
          {"unit", scan.info.unit},
          {"modality", scan.info.modality},
          {"description", scan.info.description},
          {"notices", noticesOf(scan)}};
}

std::string toText(const Scan& scan, std::size_t number) {
  const Grid& grid = scan.grid;
  std::string text = fmt::format(
      "{}\n",
      trim(fmt::format("Volume {}  {} {}", number, scan.info.modality, scan.info.description)));
  const auto line = [&](std::string_view name, std::string_view value) {
    text += fmt::format("  {:<9}{}\n", name, trim(value));
  };
  line("size", fmt::format("{} voxels", formatSize(grid.size)));
  line("spacing", !grid.spacingKnown ? "unknown"
                                     : fmt::format("{:g} x {:g} x {:g} mm", grid.spacing.x,
                                                   grid.spacing.y, grid.spacing.z));
  if (grid.oriented) {
    line("origin", fmt::format("{:g}, {:g}, {:g} mm (LPS)", grid.origin.x + 0.0,
                               grid.origin.y + 0.0, grid.origin.z + 0.0));
    line("axes",
         fmt::format("i towards {}, j towards {}, k towards {}", gl::sideLetter(grid.direction[0]),
                     gl::sideLetter(grid.direction[1]), gl::sideLetter(grid.direction[2])));
  }
  line("values", fmt::format("{:g} to {:g} {}", scan.range.low, scan.range.high, scan.info.unit));
  if (const auto& padding = scan.padding) {
    line("padding",
         fmt::format("{:g} marks missing voxels", scan.scale.value(padding->outerLevel())));
  }
  for (const std::string& notice : noticesOf(scan)) line("notice", notice);
  return text;
}

/// Returns the metadata of the scan that `process` would load. The voxels are normally only
/// streamed, a slab at a time, to find their range.
Scan inspectVolume(const std::shared_ptr<VolumeReader>& reader, const InputOptions& options,
                   Progress& progress) {
  const VolumeHeader& header = reader->header();
  requireLoadable(header, options);
  const auto restacked = restackedGrid(header);
  Scan scan;
  if (restacked && sizeof(Level) * (voxelCount(header.grid.size) + voxelCount(restacked->size)) <
                       cpu::availableMemory() / 2) {
    scan = loadScan(*reader, options, progress);
  } else {
    progress.restart();
    scan = *streamVoxels(reader, progress).scan;
    if (restacked) {
      scan.grid = *restacked;
      scan.info.notices.emplace_back(
          "The slices are tilted or uneven, and too large to resample here. The range is that of "
          "the slices.");
    }
    setGeometry(scan, options.spacing, options.direction);
    if (!options.labels.empty()) scan.dicom = reader->dicomOrigin();
  }
  if (options.labels.empty()) return scan;
  const auto labels = findLabels(options.labels, scan, progress);
  if (labelsMatchByIndex(scan, labels)) {
    streamLabels(scan, labels, progress);
  } else {
    attachLabels(scan, labels, progress);
  }
  return scan;
}

/// Describes a volume that cannot be loaded, from its header and with the error for its range.
std::pair<Json, std::string> describeFailure(const VolumeHeader& header, std::size_t number,
                                             std::string_view error) {
  Scan outline;
  std::tie(outline.grid, outline.info) = std::tie(header.grid, header.info);
  Json json = toJson(outline);
  json["min"] = json["max"] = nullptr;
  json["error"] = error;
  return {json, fmt::format("Volume {}  {}\n  error    {}\n", number, summarise(header),
                            fmt::join(split(error, "\n"), " "))};
}

void printWorkspace(const Workspace& workspace, bool asJson) {
  const std::string source = displayName(workspace.link.path);
  const std::string recipe = formatRecipe(workspace.steps, Files::Named);
  std::vector<std::string_view> lines = split(recipe, "\n");
  std::erase(lines, "");
  if (asJson) {
    Json images = Json::object();
    for (const auto& [name, image] : workspace.scan->images)
      images[name] = displayName(image.link->path);
    const Json own{{"source", source},
                   {"images", images},
                   {"holdsSource", workspace.holdsSource},
                   {"steps", lines}};
    fmt::print("{}\n", Json{{"volumes", {toJson(*workspace.scan)}}, {"workspace", own}}.dump(2));
    return;
  }
  fmt::print("{}  source   {}{}\n", toText(*workspace.scan, 1),
             source.empty() ? "the built-in sample" : source,
             workspace.holdsSource ? " (a copy is in the workspace)" : "");
  for (const auto& [name, image] : workspace.scan->images)
    fmt::print("  image    {}={}\n", name, displayName(image.link->path));
  for (const std::string_view line : lines) fmt::print("  step     {}\n", line);
}

}  // namespace

void runInfo(const Request& request, Progress& progress) {
  if (const auto file = inputWorkspace(request))
    return printWorkspace(loadWorkspace(*file, progress), request.json);
  const InputOptions& options = request.inputOptions;
  const VolumeReaders volumes = findInputVolumes({kScanName, request.input, options}, progress);
  const auto chosen = chooseVolume(volumes, options.volume, request.input);
  Json listed = Json::array();
  std::string text;
  std::vector<std::string> errors;
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    if (chosen && volumes[i] != chosen) continue;
    try {
      const Scan scan = inspectVolume(volumes[i], options, progress);
      listed.push_back(toJson(scan));
      text += toText(scan, i + 1);
    } catch (const Error& error) {
      progress.throwIfCancelled();
      const auto [json, lines] =
          describeFailure(volumes[i]->header(), i + 1, errors.emplace_back(error.what()));
      listed.push_back(json);
      text += lines;
    }
  }
  if (errors.size() == listed.size()) throw Error(errors.front());

  fmt::print("{}", request.json ? Json{{"volumes", listed}}.dump(2) + "\n" : text);
}

}  // namespace vxs::app
