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

JobSpec specOf(const SortedJson& json) {
  JobSpec spec;
  const SortedJson known = jsonOf(spec);
  for (const auto& entry : json.items()) {
    if (!known.contains(entry.key()))
      throw std::invalid_argument("unknown key '" + printable(entry.key()) + "'");
  }
  forEachField(spec, [&](const char* key, auto& member) { readIfPresent(json, key, member); });
  if (json.contains("engine"))
    EnumByName<kEngineNames>::from_json(json["engine"], spec.engine.choice);
  if (const SortedJson volume = json.value("volume", SortedJson()); !volume.is_null()) {
    spec.inputOptions.volume =
        volume == "largest" ? VolumeChoice(LargestVolume{}) : volume.get<std::size_t>();
    requirePossible(volume != 0, "volume");
  }
  for (const std::string& line : json.value("steps", std::vector<std::string>()))
    spec.steps.push_back(parseStep(line));

  const glm::dvec3 spacing = spec.inputOptions.spacing.value_or(glm::dvec3(1));
  const glm::dmat3 axes = spec.inputOptions.direction.value_or(glm::dmat3(1));
  const glm::dmat3 products = glm::transpose(axes) * axes;
  for (int axis = 0; axis < 3; ++axis) {
    requirePossible(spacing[axis] >= kFinestSpacingMm && spacing[axis] <= kCoarsestSpacingMm,
                    "spacing");
    requirePossible(glm::distance(products[axis], glm::dmat3(1)[axis]) < 1e-4, "direction");
  }
  requirePossible(spec.outputs.meshSmoothing >= 0, "meshSmooth");
  requirePossible(spec.outputs.meshShare > 0 && spec.outputs.meshShare <= 1, "meshKeep");
  requirePossible(spec.input.empty() != spec.batch.folder.empty(),
                  "job, which needs either input or out");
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
