// Steps that act on whole labels: merge, describe and measure.

#include <fmt/core.h>

#include "volume/algorithms/threshold.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

State merge(const Step& step, const State& input, const ExecutionContext& context) {
  LabelList joined = step.get<LabelList>("from");
  joined.push_back(step.get<Level>("label"));
  const Voxels* old = input.labels.get();
  // The threshold accepts every grey level, so the labels can double as its intensity input.
  return withLabels(input,
                    threshold(context, {old != nullptr ? *old : *input.intensities, old, joined},
                              {0, kMaxLevel}, {joined.back()}));
}

State describe(const Step& step, const State& input, const ExecutionContext& /*context*/) {
  State next = input;
  LabelStyle& style = next.labelStyles[step.get<Level>("label")];
  style.name = step.find<std::string>("name").value_or(style.name);
  if (const auto colour = step.find<Colour>("color")) style.colour = colour;
  style.locked = step.find<bool>("lock").value_or(style.locked);
  return next;
}

State measure(const Step& step, const State& input, const ExecutionContext& context) {
  const auto figuresIn = [&](const LabelList& labels) {
    return statisticsOf(context, input.image(labels), input);
  };
  State next = input;
  Measure& recorded = next.measures.emplace_back();
  recorded.name =
      step.find<std::string>("name").value_or(fmt::format("measure{}", next.measures.size()));
  recorded.statistics = figuresIn(labelsOf(step, "label"));
  if (recorded.statistics.voxels == 0)
    next.notices.push_back(fmt::format("'{}' finds no voxels.", step.text()));
  recorded.unit = input.unit;
  const auto of = step.find<LabelList>("of");
  if (const std::int64_t whole =
          of ? figuresIn(*of).voxels : voxelCount(context.whole(input.grid).size);
      whole > 0)
    recorded.fraction =
        static_cast<double>(recorded.statistics.voxels) / static_cast<double>(whole);
  return next;
}

}  // namespace

std::vector<Operation> labelManagement() {
  Parameter target = labelParameter("The label to merge into; 0 erases the voxels.");
  target.limits = {0, kMaxLevel};
  return {
      {.name = "merge",
       .title = "Merge labels",
       .help = "Merges the voxels of some labels into another label.",
       .editor = Editor::LabelMerge,
       .writes = Role::Labels,
       .parameters = {{.name = "from",
                       .help = "The labels that give up their voxels.",
                       .type = ParameterType::Labels,
                       .required = true},
                      target},
       .example = "from=2,3",
       .footprint = pointwise,
       .run = merge},
      {.name = "describe",
       .title = "Name a label",
       .help = "Gives a label a name and a colour, or locks it.",
       .editor = Editor::LabelStyle,
       .writes = std::nullopt,
       .parameters = {labelParameter("The label to describe."),
                      {.name = "name", .help = "The label's name.", .type = ParameterType::Text},
                      {.name = "color",
                       .help = "The label's colour, from 0 to 255 or from 0 to 1.",
                       .type = ParameterType::Rgb},
                      {.name = "lock",
                       .help = "Stops later steps from changing the label's voxels.",
                       .type = ParameterType::Flag}},
       .footprint = pointwise,
       .run = describe},
      {.name = "measure",
       .title = "Measure",
       .help = "Records a label's volume and intensity statistics, for `--measures`.",
       .keywords = "pores porosity fraction",
       .writes = std::nullopt,
       .parameters = {{.name = "name",
                       .help = "The name of the measurement; by default `measure1` and so on.",
                       .type = ParameterType::Text},
                      labelListParameter("The labels, treated as one region."),
                      {.name = "of",
                       .help = "The labels whose volume is the denominator of the volume fraction; "
                               "by default the whole volume.",
                       .type = ParameterType::Labels}},
       .passes = 2,
       .footprint = pointwise,
       .scratchBytes = scratchSum<scratch_bytes::histogram>,
       .run = measure},
  };
}

}  // namespace vxs::steps
