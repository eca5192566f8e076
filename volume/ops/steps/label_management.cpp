// Steps that act on whole labels: merge, combine, flatten, describe and measure.

#include <fmt/format.h>
#include <ranges>
#include "volume/model/segment_terms.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

State merge(const Step& step, const State& input, const ExecutionContext& context) {
  return withMerged(context, input, labelsOf(step, "from"), step.get<Level>("label"));
}

State combine(const Step& step, const State& input, const ExecutionContext& context) {
  const LabelList from = labelsOf(step, "from");
  const auto& rule = step.get<std::string>("op");
  Mask result = maskOf(context, input, rule == "union" ? from : LabelList{from.front()});
  const LabelList rest(from.begin() + 1, from.end());
  if (rule == "subtract") remove(context, result, maskOf(context, input, rest));
  // Labels of one layer share no voxel, so more labels than layers have an empty intersection.
  for (std::size_t i = 0;
       rule == "intersect" && i < std::min(rest.size(), input.labels.layers.size()); ++i)
    intersect(context, result, maskOf(context, input, {rest[i]}));
  return withAssignedLabel(step, input, context, result);
}

State flatten(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  State next = withALayer(context, input);
  if (next.labels.layers.size() == 1) return next;
  const Histogram voxels = labelCounts(context, input);
  LabelList order = input.labels.all();
  std::ranges::stable_sort(order, {}, [&](Level label) {
    return std::pair(!isLocked(label, input.labelStyles), voxels[label]);
  });
  next.labels.layers = {{flattened(context, input, order), input.labels.all()}};
  return next;
}

Footprint flattenFootprint(const Step& /*step*/, const Grid& /*grid*/) {
  return {.reduce = [](const Step& /*step*/, const State& input, const ExecutionContext& context) {
    labelCounts(context, input);
  }};
}

std::size_t flattenScratch(const Step& /*step*/, const Grid& /*grid*/, const State& input) {
  return input.labels.layers.size() > 1 ? scratch_bytes::histogram() : 0;
}

void describeTerms(const Step& step, SegmentCoding& coding) {
  try {
    if (const auto type = step.find<std::string>("type"))
      setSegmentType(coding, parseTerm(*type, segmentTypes()));
    if (const auto category = step.find<std::string>("category"))
      coding.concepts[kCategoryKey] = parseTerm(*category, segmentCategories());
  } catch (const UsageError& error) {
    rejectStep(step, error.what());
  }
}

void checkTerms(const Step& step) {
  SegmentCoding unused;
  describeTerms(step, unused);
}

std::string meaningsOf(const std::vector<CodedConcept>& terms) {
  return fmt::format("{}", fmt::join(terms | std::views::transform(&CodedConcept::meaning), "; "));
}

State describe(const Step& step, const State& input, const ExecutionContext& /*context*/) {
  State next = input;
  LabelStyle& style = next.labelStyles[step.get<Level>("label")];
  if (step.get<bool>("reset")) style = {.name = {}, .colour = {}, .number = style.number};
  style.name = step.find<std::string>("name").value_or(style.name);
  if (const auto colour = step.find<Colour>("color")) style.colour = colour;
  style.locked = step.find<bool>("lock").value_or(style.locked);
  describeTerms(step, style.coding);
  // Imported labels keep their numbers, such as 255, so the default may well miss them.
  const auto label = step.get<Level>("label");
  if (label == 1 && !input.labelsEdited && !input.labels.all().empty() &&
      !input.labels.layerOf(label)) {
    next.notices.push_back(fmt::format(
        "'{}' describes label 1, which the imported labels lack; the first of those is label {}.",
        step.text(), numberOf(input.labels.all().front(), input.labelStyles)));
  }
  return next;
}

State measure(const Step& step, const State& input, const ExecutionContext& context) {
  const auto figuresIn = [&](const LabelList& labels) {
    return statisticsOf(context, input, labels);
  };
  State next = input;
  Measure& recorded = next.measures.emplace_back();
  recorded.name = nameOfMeasure(step, next.measures.size());
  recorded.statistics = figuresIn(labelsOf(step, "label"));
  if (recorded.statistics.voxels == 0)
    next.notices.push_back(fmt::format("'{}' finds no voxels.", step.text()));
  recorded.unit = input.unit;
  const auto of = step.find<LabelList>("of");
  if (const std::int64_t whole =
          of ? figuresIn(*of).voxels : voxelCount(context.whole(input.labelGrid()).size);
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
       .sentence = "Merge {from} into {label}",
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
      {.name = "combine",
       .title = "Combine labels",
       .sentence = "Combine {from} into {label}",
       .help = "Sets a label to the union, intersection or difference of some labels.",
       .keywords = "logical operators boolean and or minus",
       .editor = Editor::Combine,
       .details = "`subtract` is the first label less the others. By default the result shares its "
                  "voxels, so the labels in `from` stay whole.",
       .writes = Role::Labels,
       .parameters = {choiceParameter("op", "The set operation.",
                                      {"union", "intersect", "subtract"}),
                      {.name = "from",
                       .help = "The labels to combine.",
                       .type = ParameterType::Labels,
                       .required = true},
                      labelParameter(),
                      overwriteParameter("share")},
       .example = "from=1,2",
       .passes = 6,
       .footprint = pointwise,
       .run = combine},
      {.name = "flatten",
       .title = "Flatten labels",
       .sentence = "Remove all overlap",
       .help =
           "Removes all overlap: a voxel with several labels goes to the one of smallest volume.",
       .keywords = "overlap layers collapse",
       .editor = Editor::Flatten,
       .details = "A locked label wins over an unlocked one, and a tie goes to the lower number.",
       .writes = Role::Labels,
       .passes = 3,
       .footprint = flattenFootprint,
       .scratchBytes = flattenScratch,
       .run = flatten},
      {.name = "describe",
       .title = "Name a label",
       .sentence = "Describe {label}",
       .help = "Gives a label a name, a colour and a DICOM type, or locks it.",
       .keywords = "category terminology snomed",
       .editor = Editor::LabelStyle,
       .details =
           fmt::format("A DICOM SEG or structure set records the category and the type. Each is "
                       "one of the SNOMED CT terms below, in any case,\nor any other code written "
                       "as `SCHEME:CODE:Meaning`, such as `type=SCT:12611008:Tibia`. A listed type "
                       "sets its usual category.\n\n- Categories: {}.\n- Types: {}.",
                       meaningsOf(segmentCategories()), meaningsOf(segmentTypes())),
       .writes = std::nullopt,
       .parameters = {labelParameter("The label to describe."),
                      {.name = "name", .help = "The label's name.", .type = ParameterType::Text},
                      {.name = "color",
                       .help = "The label's colour, from 0 to 255 or from 0 to 1.",
                       .type = ParameterType::Rgb},
                      {.name = "lock",
                       .help = "Stops later steps from changing the label's voxels.",
                       .type = ParameterType::Flag},
                      {.name = "category",
                       .help = "The kind of thing that the label is, such as `Tissue`.",
                       .type = ParameterType::Text},
                      {.name = "type",
                       .help = "What the label is, such as `Liver` or `Mass`.",
                       .type = ParameterType::Text},
                      {.name = "reset",
                       .help = "First removes the label's earlier name, colour, type and lock.",
                       .type = ParameterType::Flag,
                       .defaultValue = false}},
       .check = checkTerms,
       .footprint = pointwise,
       .run = describe},
      {.name = "measure",
       .title = "Measure",
       .sentence = "Measure {label}",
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
       .readsImage = true,
       .records = std::vector<std::string>(),
       .footprint = pointwise,
       .scratchBytes = scratchSum<scratch_bytes::histogram>,
       .run = measure},
  };
}

}  // namespace vxs::steps
