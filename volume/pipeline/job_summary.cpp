#include "volume/analysis/tables.hpp"
#include "volume/io/files/json.hpp"
#include "volume/pipeline/job_export.hpp"

namespace vxs {
namespace {

using Json = OrderedJson;

Json toJson(const Measure& measure) {
  const IntensityStatistics& statistics = measure.statistics;
  const auto ifAny = [&](double number) { return statistics.hasValues ? Json(number) : Json(); };
  Json all{{"voxels", statistics.voxels},        {"volume_mm3", statistics.volumeMm3},
           {"mean", ifAny(statistics.mean)},     {"std", ifAny(statistics.standardDeviation)},
           {"min", ifAny(statistics.range.low)}, {"max", ifAny(statistics.range.high)},
           {"fraction", measure.fraction},       {"unit", measure.unit}};
  for (const auto& [name, value] : measure.figures) all[name] = value;
  return all;
}

Json stepsWithChoices(const Steps& steps, const std::vector<StepChoice>& choices) {
  Json listed = Json::array();
  auto next = choices.begin();
  for (const std::string& line : linesOf(steps)) {
    const bool chose = next != choices.end() && next->line == line;
    listed.push_back({{"line", line}, {"chose", chose ? Json((next++)->values) : Json::object()}});
  }
  return listed;
}

}  // namespace

std::string summaryOf(const JobSpec& spec, const Steps& steps, const State& result,
                      const std::vector<std::string>& notices) {
  const bool anonymous = spec.outputs.anonymize;
  // Strip the summary's folder from notices, as a batch writes its outputs in a staging folder.
  const std::string folder = displayName(spec.outputs.summary.parent_path() / "");
  Json said = Json::array();
  for (const std::string& notice : notices) {
    const std::string own = notice.substr(notice.starts_with(folder) ? folder.size() : 0);
    said.push_back(anonymous ? withoutFileNames(own) : own);
  }

  std::vector<std::string> names;
  std::ranges::transform(result.measures, std::back_inserter(names), &Measure::name);
  Json results = Json::object();
  for (std::size_t i = 0; const std::string& name : distinctNames(names))
    results[name] = toJson(result.measures[i++]);

  return Json{{"program", "Voxelsmith " VOXELSMITH_VERSION},
              {"input", anonymous ? "" : displayName(spec.input)},
              {"notices", said},
              {"steps", stepsWithChoices(steps, result.choices)},
              {"results", results}}
             .dump(2) +
         "\n";
}

}  // namespace vxs
