#include "volume/pipeline/job_spec.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/io/raw/raw_json.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {

namespace {

constexpr std::array<std::string_view, 3> kEngineNames{"auto", "cuda", "cpu"};

/// Calls `field(key, member)` for each member that is stored as it is.
template <typename Spec, typename Field>
void forEachField(Spec& spec, const Field& field) {
  auto& [volume, labels, mesh, table, components, measures, summary, type, anonymize,
         touchByCorners, meshSmoothing, meshShare] = spec.outputs;
  field("input", spec.input);
  field("raw", spec.inputOptions.raw);
  field("spacing", spec.inputOptions.spacing);
  field("direction", spec.inputOptions.direction);
  field("withLabels", spec.inputOptions.labels);
  field("fillGaps", spec.inputOptions.fillGaps);
  field("recipe", spec.recipe);
  field("memory", spec.engine.memory);
  field("scratch", spec.engine.scratch);
  field("output", volume);
  field("outputType", type);
  field("labels", labels);
  field("mesh", mesh);
  field("meshSmooth", meshSmoothing);
  field("meshKeep", meshShare);
  field("table", table);
  field("components", components);
  field("connectivity26", touchByCorners);
  field("measures", measures);
  field("summary", summary);
  field("anonymize", anonymize);
  field("inputs", spec.batch.inputs);
  field("out", spec.batch.folder);
  field("key", spec.batch.keyFolder);
}

SortedJson jsonOf(const JobSpec& spec) {
  SortedJson json{{"steps", linesOf(spec.steps)}, {"volume", nullptr}};
  EnumByName<kEngineNames>::to_json(json["engine"], spec.engine.choice);
  if (const auto* number = std::get_if<std::size_t>(&spec.inputOptions.volume))
    json["volume"] = *number;
  if (std::holds_alternative<LargestVolume>(spec.inputOptions.volume)) json["volume"] = "largest";
  forEachField(spec, [&](const char* key, const auto& member) { json[key] = member; });
  return json;
}

void require(bool holds, const char* message) {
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

void checkValues(const JobSpec& spec) {
  const glm::dvec3 spacing = spec.inputOptions.spacing.value_or(glm::dvec3(1));
  const glm::dmat3 axes = spec.inputOptions.direction.value_or(glm::dmat3(1));
  const glm::dmat3 products = glm::transpose(axes) * axes;
  for (int axis = 0; axis < 3; ++axis) {
    require(spacing[axis] >= kFinestSpacingMm && spacing[axis] <= kCoarsestSpacingMm,
            "spacing must be three lengths from 1e-12 to 1e12 mm");
    require(glm::distance(products[axis], glm::dmat3(1)[axis]) < 1e-4,
            "direction must be three perpendicular unit vectors");
  }
  require(spec.outputs.meshSmoothing >= 0, "meshSmooth must not be negative");
  require(spec.outputs.meshShare > 0 && spec.outputs.meshShare <= 1,
          "meshKeep must be a fraction above 0 and at most 1");
  const BatchOptions& batch = spec.batch;
  require(spec.input.empty() != batch.folder.empty(),
          "a job needs either input or out; a batch lists its scans in inputs");
  require(!batch.folder.empty() || (batch.inputs.empty() && batch.keyFolder.empty()),
          "inputs and key belong to a batch, which needs out in place of input");
}

JobSpec specOf(const SortedJson& json) {
  JobSpec spec;
  const SortedJson known = jsonOf(spec);
  for (const auto& entry : json.items()) {
    if (!known.contains(entry.key()))
      throw std::invalid_argument("unknown key '" + printable(entry.key()) + "'");
  }
  forEachField(spec, [&](const char* key, auto& member) {
    readKey(json, key, [&](const SortedJson& value) { value.get_to(member); });
  });
  readKey(json, "engine", [&](const SortedJson& name) {
    EnumByName<kEngineNames>::from_json(name, spec.engine.choice);
  });
  readKey(json, "volume", [&](const SortedJson& volume) {
    if (volume.is_null()) return;
    require(volume != 0, "volumes are numbered from 1");
    spec.inputOptions.volume =
        volume == "largest" ? VolumeChoice(LargestVolume{}) : volume.get<std::size_t>();
  });
  readKey(json, "steps", [&](const SortedJson& lines) {
    for (const std::string& line : lines.get<std::vector<std::string>>())
      spec.steps.push_back(parseStep(line));
  });
  if (!json.contains("steps") && !spec.recipe.empty()) spec.steps = readRecipe(spec.recipe);
  checkValues(spec);
  return spec;
}

}  // namespace

std::string toJsonText(const JobSpec& spec) { return toText(jsonOf(spec), 2); }

JobSpec readJobSpec(const Path& file) {
  const auto rejected = [&](const std::exception& error) {
    return UsageError(fmt::format("{}: {}", displayName(file), printable(error.what())));
  };
  try {
    JobSpec spec = specOf(SortedJson::parse(limits::depthLimitedJson(readTextFile(file))));
    spec.file = file;
    return spec;
  } catch (const SortedJson::exception& error) {
    throw rejected(error);
  } catch (const std::invalid_argument& error) {
    throw rejected(error);
  }
}

}  // namespace vxs
