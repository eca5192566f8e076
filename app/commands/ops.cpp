#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/commands/commands.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::app {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kIntroduction = R"(# Operations

<!-- Written by `voxelsmith-cli ops --markdown`. Change volume/ops/steps/, not this file. -->

A step is one line of the form `name key=value ...`. [Steps](command-line.md#steps) explains recipes.

- A **length** needs a unit: `cm`, `mm`, `um`, `nm` or `vox` (voxels). If the voxel spacing is unknown,
  only `vox` is accepted. The radius of a box is converted to voxels on each axis and rounded to the
  nearest whole voxel, with halves rounded up.
- An **intensity** is a real value, such as HU, or a percentage of the maximum, such as `40%`. For
  `auto`, the noise is estimated from the median difference between each voxel and the mean of its six
  neighbours. A denoiser leaves a volume without noise unchanged.
- A **point** is a zero-based index `i,j,k` in the source scan's grid, even after a crop or a resampling.
  Fractions are allowed. Points in a list are separated by `;`.
- Filters replicate the edge voxels outside the volume, compute in floating point and round once. A result
  that "matches" another program's function agrees with it to one 16-bit grey level, or for
  [`float32` images](images.md#precision) to 10⁻⁵ of the range.
- [Missing voxels](images.md#missing-voxels), such as NaN or the padding of a CT, count in no histogram or
  statistic, are selected by no threshold, and stay missing through every filter.
- `in` names the [image](images.md) that a step reads, and `out` the image that it writes.
- A **label** is given by its number or its name, and a list of labels also takes `1-5` and `all`.
  [Labels](labels.md) explains lists, locks, and how `overwrite` lets labels overlap.
- A step's **temporary memory** is its peak use beside its input and its result. The figures below are
  for 512³ voxels of 1 mm with any values, and for the default or example arguments. A step needs more for
  `float32`, missing voxels, a list of labels, or labels that overlap.
)";

std::string defaultOf(const Parameter& parameter) {
  return parameter.mayBeAuto ? "auto" : formatArgument(parameter.defaultValue);
}

std::string shapeOf(const Parameter& parameter) {
  if (parameter.type == ParameterType::Choice)
    return fmt::format("{}", fmt::join(parameter.choices, "|"));
  return std::string(nameOf(parameter.type));
}

/// Returns the scratch bytes per voxel to one decimal, for the volume that operations.md assumes.
double scratchBytesPerVoxel(const Operation& operation) {
  Scan source;
  source.grid.size = {512, 512, 512};
  const Step step = parseStep(operation.name + " " + operation.example);
  State outline = bareState(std::make_shared<Scan>(source));
  outline.setImage(step.input(), Image(outline));
  const std::size_t bytes = step.scratchBytes(source.grid, outline);
  return std::round(10.0 * static_cast<double>(bytes) /
                    static_cast<double>(voxelCount(source.grid.size))) /
         10;
}

/// Whether the operation can run out of core, on a volume that does not fit in memory.
bool streams(const Operation& operation) {
  return operation.footprint != nullptr || operation.stream != nullptr;
}

Json toJson(const Operation& operation) {
  Json parameters = Json::array();
  for (const Parameter& parameter : operation.parameters) {
    const std::string defaultValue = defaultOf(parameter);
    parameters.push_back({{"name", parameter.name},
                          {"type", shapeOf(parameter)},
                          {"default", defaultValue.empty() ? Json() : Json(defaultValue)},
                          {"required", parameter.required},
                          {"help", parameter.help}});
  }
  return {
      {"name", operation.name},
      {"help", operation.help},
      {"category", operation.category},
      {"writes", !operation.writes ? "nothing"
                                   : (operation.writes == Role::Labels ? "labels" : "intensities")},
      {"parameters", parameters},
      {"example", operation.example},
      {"scratch_bytes_per_voxel", scratchBytesPerVoxel(operation)},
      {"streams", streams(operation)}};
}

void printText(const Operation& operation) {
  fmt::print("{}\n  {}\n", operation.name, operation.help);
  for (const Parameter& parameter : operation.parameters) {
    const std::string defaultValue = defaultOf(parameter);
    fmt::print("    {:<24} {} {}\n", fmt::format("{}=<{}>", parameter.name, shapeOf(parameter)),
               parameter.help,
               !defaultValue.empty() ? fmt::format("Default {}.", defaultValue)
                                     : (parameter.required ? "Required." : "Optional."));
  }
  fmt::print("\n");
}

void printMarkdown(const Operation& operation) {
  fmt::print("\n## {}\n\n{}\n", operation.name, operation.help);
  if (!operation.details.empty()) fmt::print("{}\n", operation.details);
  if (!operation.example.empty())
    fmt::print("For example: `{} {}`.\n", operation.name, operation.example);
  if (const double bytes = scratchBytesPerVoxel(operation); bytes > 0)
    fmt::print("The step needs {:g} {} of temporary memory per voxel.\n", bytes,
               bytes == 1 ? "byte" : "bytes");
  if (!streams(operation))
    fmt::print(
        "The step cannot run out-of-core, so the volume must [fit in memory](large-data.md).\n");
  if (!operation.parameters.empty())
    fmt::print("\n| Parameter | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n");
  for (const Parameter& parameter : operation.parameters) {
    std::string shape = shapeOf(parameter);
    for (std::size_t bar = 0; (bar = shape.find('|')) != std::string::npos;)
      shape.replace(bar, 1, ", ");
    fmt::print("| `{}` | {} | {} | {} |\n", parameter.name, shape,
               parameter.required ? "required" : defaultOf(parameter), parameter.help);
  }
}

}  // namespace

void runOps(const Request& request, Progress& /*progress*/) {
  if (request.json) {
    Json listed = Json::array();
    for (const Operation& operation : operations()) listed.push_back(toJson(operation));
    fmt::print("{}\n", Json{{"operations", listed}}.dump(2));
  } else if (request.markdown) {
    fmt::print("{}", kIntroduction);
    for (const Operation& operation : operations()) printMarkdown(operation);
  } else {
    for (const Operation& operation : operations()) printText(operation);
    fmt::print(
        "A length needs its unit: mm, um or vox. Intensities are real values, such as HU.\n");
  }
}

}  // namespace vxs::app
