// Steps on labels as wholes.

#include <fmt/core.h>

#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

State merge(const Step& step, const State& input, const Work& work) {
  LabelList joined = step.get<LabelList>("from");
  joined.push_back(step.get<Level>("label"));
  const Voxels* old = input.labels.get();
  const auto labels = work.engine.allocate({input.grid.size, Role::Labels});
  // Any levels pass, and the labels are read anyway.
  work.engine.threshold({old != nullptr ? *old : *input.intensities, old, joined}, *labels,
                        {0, kMaxLevel}, {joined.back()}, wholeBox(input.grid.size), work.progress);
  return withLabels(input, labels);
}

State describe(const Step& step, const State& input, const Work& /*work*/) {
  State next = input;
  LabelStyle& style = next.labelStyles[step.get<Level>("label")];
  style.name = step.find<std::string>("name").value_or(style.name);
  if (const auto colour = step.find<Colour>("color")) style.colour = colour;
  style.locked = step.find<bool>("lock").value_or(style.locked);
  return next;
}

State measure(const Step& step, const State& input, const Work& work) {
  const auto figuresIn = [&](const LabelList& labels) {
    return figuresOf(work, {*input.intensities, input.labels.get(), labels}, input);
  };
  State next = input;
  Measure& recorded = next.measures.emplace_back();
  recorded.name =
      step.find<std::string>("name").value_or(fmt::format("measure{}", next.measures.size()));
  recorded.figures = figuresIn(labelsOf(step, "label"));
  if (recorded.figures.voxels == 0)
    next.notices.push_back(fmt::format("'{}' finds no voxels.", step.text()));
  recorded.unit = input.unit;
  const auto of = step.find<LabelList>("of");
  if (const std::int64_t whole =
          of ? figuresIn(*of).voxels : voxelCount(work.whole(input.grid).size);
      whole > 0)
    recorded.fraction = static_cast<double>(recorded.figures.voxels) / static_cast<double>(whole);
  return next;
}

}  // namespace

std::vector<Operation> bookkeeping() {
  Parameter target = labelParameter("The label that they join; 0 erases them.");
  target.limits = {0, kMaxLevel};
  return {
      {.name = "merge",
       .title = "Merge labels",
       .help = "The voxels of some labels join another.",
       .writes = Role::Labels,
       .parameters = {{.name = "from",
                       .help = "The labels that give up their voxels.",
                       .type = ParameterType::Labels,
                       .required = true},
                      target},
       .example = "from=2,3",
       .reach = pointwise,
       .run = merge},
      {.name = "describe",
       .title = "Name a label",
       .help = "Gives a label a name and a colour, or locks it.",
       .writes = std::nullopt,
       .parameters = {labelParameter("The label to describe."),
                      {.name = "name", .help = "Its name.", .type = ParameterType::Text},
                      {.name = "color",
                       .help = "Its colour, from 0 to 255, or to 1 if no part is greater.",
                       .type = ParameterType::Rgb},
                      {.name = "lock",
                       .help = "No step gives it voxels or takes any away.",
                       .type = ParameterType::Flag}},
       .reach = pointwise,
       .run = describe},
      {.name = "measure",
       .title = "Measure",
       .help = "Records a label's figures at this point, for `--measures`.",
       .writes = std::nullopt,
       .parameters = {{.name = "name",
                       .help = "Of the row; by default `measure1` and so on.",
                       .type = ParameterType::Text},
                      labelListParameter("The labels, taken as one."),
                      {.name = "of",
                       .help = "The labels of which it is a fraction; by default the whole volume.",
                       .type = ParameterType::Labels}},
       .passes = 2,
       .reach = pointwise,
       .scratch = holding<needs::histogram>,
       .run = measure},
  };
}

}  // namespace vxs::steps
