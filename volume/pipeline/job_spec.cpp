#include "volume/pipeline/job_spec.hpp"
#include <fmt/format.h>
#include <set>
#include "volume/analysis/tables.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/raw/raw_json.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {

namespace {

constexpr std::array<std::string_view, 3> kEngineNames{"auto", "cuda", "cpu"};

/// Calls `field(key, member)` for each member that is stored as it is.
template <typename Spec, typename Field>
void forEachField(Spec& spec, const Field& field) {
  auto& [volume, labels, mesh, table, components, measures, curves, summary, type, anonymize,
         touchByCorners, surfaces, saved, measuredImage, columns, structureSet, classifier,
         instances, branches, histogram, profile, report, transforms] = spec.outputs;
  field("fillGaps", spec.inputOptions.fillGaps);
  field("recipe", spec.recipe);
  field("memory", spec.engine.memory);
  field("scratch", spec.engine.scratch);
  field("output", volume);
  field("outputType", type);
  field("labels", labels);
  field("rtstruct", structureSet);
  field("classifier", classifier);
  field("mesh", mesh);
  field("meshSmooth", surfaces.smoothing);
  field("meshKeep", surfaces.share);
  field("table", table);
  field("components", components);
  field("connectivity26", touchByCorners);
  field("measures", measures);
  field("curves", curves);
  field("save", saved);
  field("transform", transforms);
  field("measureIn", measuredImage);
  field("columns", columns);
  field("instances", instances);
  field("branches", branches);
  field("histogram", histogram);
  field("profile", profile);
  field("report", report);
  field("summary", summary);
  field("anonymize", anonymize);
  field("inputs", spec.batch.inputs);
  field("list", spec.batch.list);
  field("out", spec.batch.folder);
  field("key", spec.batch.keyFolder);
  field("resultColumns", spec.batch.columns);
}

/// The keys that the scan shares with each of the other images.
SortedJson jsonOf(const Path& input, const InputOptions& options) {
  SortedJson json{
      {"input", input},     {"volume", nullptr},          {"withLabels", options.labels},
      {"raw", options.raw}, {"spacing", options.spacing}, {"direction", options.direction}};
  if (const auto* number = std::get_if<std::size_t>(&options.volume)) json["volume"] = *number;
  if (std::holds_alternative<LargestVolume>(options.volume)) json["volume"] = "largest";
  return json;
}

SortedJson jsonOf(const JobSpec& spec) {
  SortedJson json = jsonOf(spec.input, spec.inputOptions);
  json["steps"] = linesOf(spec.steps, Files::Embedded);
  json["images"] = SortedJson::object();
  for (const ImageInput& image : spec.images)
    json["images"][image.name] = jsonOf(image.path, image.options);
  EnumByName<kMeshSurfaceNames>::to_json(json["meshSurface"], spec.outputs.surfaces.surface);
  EnumByName<kEngineNames>::to_json(json["engine"], spec.engine.choice);
  forEachField(spec, [&](const char* key, const auto& member) { json[key] = member; });
  return json;
}

void require(bool holds, const std::string& message) {
  if (!holds) throw std::invalid_argument(message);
}

/// Calls `read` with the value of `key`, if the job has that key, and names the key in any error.
void readKey(const SortedJson& json, const char* key,
             const std::function<void(const SortedJson&)>& read) {
  try {
    if (json.contains(key)) read(json[key]);
  } catch (const std::exception& error) {
    throw std::invalid_argument(
        fmt::format("the key '{}' cannot be {:.60}: {}", key, toText(json[key]), error.what()));
  }
}

void requireKnownKeys(const SortedJson& json, const SortedJson& known) {
  for (const auto& entry : json.items()) {
    if (!known.contains(entry.key()))
      throw std::invalid_argument("unknown key '" + printable(entry.key()) + "'");
  }
}

void readInput(const SortedJson& json, Path& input, InputOptions& options) {
  readKey(json, "input", [&](const SortedJson& value) { value.get_to(input); });
  readKey(json, "withLabels", [&](const SortedJson& value) { value.get_to(options.labels); });
  readKey(json, "raw", [&](const SortedJson& value) { value.get_to(options.raw); });
  readKey(json, "spacing", [&](const SortedJson& value) { value.get_to(options.spacing); });
  readKey(json, "direction", [&](const SortedJson& value) { value.get_to(options.direction); });
  readKey(json, "volume", [&](const SortedJson& volume) {
    if (volume.is_null()) return;
    require(volume != 0, "volumes are numbered from 1");
    options.volume =
        volume == "largest" ? VolumeChoice(LargestVolume{}) : volume.get<std::size_t>();
  });
  checkGeometry(options.spacing.value_or(glm::dvec3(1)), options.direction.value_or(glm::dmat3(1)));
}

void checkValues(const JobSpec& spec) {
  require(spec.outputs.surfaces.smoothing >= 0 &&
              spec.outputs.surfaces.smoothing <= kMostSmoothingRounds,
          fmt::format("meshSmooth must be from 0 to {}", kMostSmoothingRounds));
  require(spec.outputs.surfaces.share > 0 && spec.outputs.surfaces.share <= 1,
          "meshKeep must be a fraction above 0 and at most 1");
  const BatchOptions& batch = spec.batch;
  require(spec.input.empty() != batch.folder.empty(),
          "a job needs either input or out; a batch lists its scans in inputs");
  require(!batch.folder.empty() || (batch.inputs.empty() && batch.keyFolder.empty()),
          "inputs and key belong to a batch, which needs out in place of input");
}

JobSpec specOf(const SortedJson& json) {
  JobSpec spec;
  requireKnownKeys(json, jsonOf(spec));
  readInput(json, spec.input, spec.inputOptions);
  forEachField(spec, [&](const char* key, auto& member) {
    readKey(json, key, [&](const SortedJson& value) { value.get_to(member); });
  });
  readKey(json, "engine", [&](const SortedJson& name) {
    EnumByName<kEngineNames>::from_json(name, spec.engine.choice);
  });
  readKey(json, "meshSurface", [&](const SortedJson& name) {
    EnumByName<kMeshSurfaceNames>::from_json(name, spec.outputs.surfaces.surface);
  });
  readKey(json, "images", [&](const SortedJson& images) {
    for (const auto& [name, record] : images.get<std::map<std::string, SortedJson>>()) {
      ImageInput& image =
          spec.images.emplace_back(ImageInput{name, {}, {.fillGaps = spec.inputOptions.fillGaps}});
      requireKnownKeys(record, jsonOf({}, {}));
      readInput(record, image.path, image.options);
    }
  });
  std::vector<std::string>& columns = spec.outputs.columns;
  if (!columns.empty()) columns = parseColumns(fmt::format("{}", fmt::join(columns, ",")));
  readKey(json, "steps", [&](const SortedJson& lines) {
    for (const std::string& line : lines.get<std::vector<std::string>>())
      spec.steps.push_back(parseStep(line));
  });
  if (!json.contains("steps") && !spec.recipe.empty()) spec.steps = readRecipe(spec.recipe);
  checkValues(spec);
  checkImages(spec);
  return spec;
}

}  // namespace

void checkImages(const JobSpec& spec) {
  for (std::set<std::string> names{kScanName}; const auto& [name, path, options] : spec.images) {
    if (!isImageName(name))
      throw UsageError(
          fmt::format("'{}' cannot name an image; use letters, digits and _, with no digit first",
                      printable(name)));
    if (!names.insert(name).second)
      throw UsageError(fmt::format("there is already an image named {}", name));
    if (path.empty() && spec.batch.list.empty())
      throw UsageError(
          fmt::format("an option names the image {0}, but no --image {0}=PATH gives it", name));
  }
}

std::string toJsonText(const JobSpec& spec) { return toText(jsonOf(spec), 2); }

void checkGeometry(const glm::dvec3& spacing, const glm::dmat3& direction) {
  const glm::dmat3 products = glm::transpose(direction) * direction;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(spacing[axis] >= kFinestSpacingMm) || spacing[axis] > kCoarsestSpacingMm)
      throw UsageError(fmt::format("spacing must be three lengths from {:g} to {:g} mm",
                                   kFinestSpacingMm, kCoarsestSpacingMm));
    if (!(glm::distance(products[axis], glm::dmat3(1)[axis]) < 1e-4))
      throw UsageError("direction must be three perpendicular unit vectors");
  }
}

JobSpec parseJobSpec(std::string_view text) {
  try {
    return specOf(SortedJson::parse(limits::depthLimitedJson(text)));
  } catch (const SortedJson::exception& error) {
    throw UsageError(printable(error.what()));
  } catch (const std::invalid_argument& error) {
    throw UsageError(printable(error.what()));
  }
}

JobSpec readJobSpec(const Path& file) {
  try {
    JobSpec spec = parseJobSpec(readTextFile(file));
    spec.file = file;
    return spec;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", displayName(file), error.what()));
  }
}

}  // namespace vxs
