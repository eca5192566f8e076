#include "volume/ops/steps/common.hpp"

#include <fmt/format.h>

#include <glm/common.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "volume/algorithms/sampling.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/core/text.hpp"

namespace vxs::steps {

Parameter sigmaParameter(std::string name, std::string help, double voxels) {
  return {.name = std::move(name),
          .help = std::move(help),
          .defaultValue = Length{voxels, LengthUnit::Voxels},
          .sliderEnd = 6,
          .sliderStep = 0.05};
}

Parameter radiusParameter(std::string name, std::string help, double voxels, double sliderEnd) {
  return {.name = std::move(name),
          .help = std::move(help),
          .defaultValue = Length{voxels, LengthUnit::Voxels},
          .sliderEnd = sliderEnd,
          .sliderStep = 1};
}

Parameter boxRadiusParameter() {
  return radiusParameter("radius", "The radius of the box, rounded to whole voxels.");
}

Parameter labelParameter(std::string help) {
  return {.name = "label",
          .help = std::move(help),
          .type = ParameterType::Label,
          .defaultValue = Level{1}};
}

Parameter labelListParameter(std::string help) {
  return {.name = "label",
          .help = std::move(help),
          .type = ParameterType::Labels,
          .defaultValue = LabelList{1}};
}

Parameter eachLabelParameter() {
  return labelListParameter("The label to change, or a list to change each of.");
}

Parameter intensityParameter(std::string name, std::string help, bool startsSet) {
  return {.name = std::move(name),
          .help = std::move(help),
          .type = ParameterType::Intensity,
          .startsSet = startsSet};
}

Parameter numberParameter(ParameterType type, std::string name, std::string help,
                          Argument defaultValue, ValueRange limits) {
  return {.name = std::move(name),
          .help = std::move(help),
          .type = type,
          .defaultValue = std::move(defaultValue),
          .limits = limits};
}

Parameter choiceParameter(std::string name, std::string help, std::vector<std::string> choices) {
  Argument first = choices.front();
  return {.name = std::move(name),
          .help = std::move(help),
          .type = ParameterType::Choice,
          .defaultValue = std::move(first),
          .choices = std::move(choices)};
}

Parameter withinParameter() {
  return {.name = "within",
          .help = "Restricts the step to the voxels of these labels.",
          .type = ParameterType::Labels};
}

Parameter seedsParameter(std::string_view role) {
  return {.name = "seeds",
          .help = fmt::format("{}; by default all that are neither locked nor `within`.", role),
          .type = ParameterType::Labels};
}

Parameter overwriteParameter(std::string byDefault) {
  Parameter parameter = choiceParameter(
      "overwrite",
      "Whether to take voxels from other labels, to leave those voxels out, or to share them.",
      {"yes", "no", "share"});
  parameter.defaultValue = std::move(byDefault);
  return parameter;
}

Parameter connectivityParameter() {
  return choiceParameter(
      "connectivity",
      "Whether voxels are connected by faces alone (6), or by edges and corners too (26).",
      {"6", "26"});
}

void rejectStep(const Step& step, std::string_view why) {
  throw UsageError(fmt::format("{}: {}", step.text(), why));
}

void checkRange(const Step& step) {
  const auto min = step.find<Intensity>("min");
  const auto max = step.find<Intensity>("max");
  if (min && max && min->percent == max->percent && min->amount > max->amount)
    rejectStep(step, "min is greater than max");
}

Int3 radiusOf(const Step& step, std::string_view parameter, const Grid& grid, double factor) {
  constexpr int kMaxRadius = 4096;
  // A half rounds up, even if it falls just short because a file stored the spacing as float32.
  constexpr double kSlack = 1 + 2e-7;
  const glm::dvec3 radius =
      glm::floor(kSlack * factor * step.get<Length>(parameter).inVoxels(grid) + 0.5);
  if (const double longest = largestOf(radius); longest > kMaxRadius) {
    rejectStep(step, fmt::format("{} reaches {:.6g} voxels to each side; the limit is {}",
                                 parameter, longest, kMaxRadius));
  }
  return toInt3(radius);
}

Footprint footprintOf(Int3 radius) { return {.halo = radius, .changesNothing = radius == Int3{}}; }

Footprint pointwise(const Step& /*step*/, const Grid& /*grid*/) { return {}; }

void reduceRange(const Step& step, const State& input, const ExecutionContext& context) {
  valueRangeOf(context, input, labelsOf(step, "within"));
}

void reduceFloatRange(const Step& step, const State& input, const ExecutionContext& context) {
  if (input.isFloat()) floatRangeOf(context, imageWithin(context, input, labelsOf(step, "within")));
}

Footprint pointwiseAfterReduction(const Step& step, const Grid& /*grid*/) {
  const bool hasPercentage =
      std::ranges::any_of(step.operation().parameters, [&](const Parameter& parameter) {
        return step.find<Intensity>(parameter.name).value_or(Intensity{}).percent;
      });
  return {.reduce = hasPercentage ? reduceRange : nullptr};
}

std::optional<double> valueOf(const Step& step, std::string_view parameter, const State& input,
                              const ExecutionContext& context, const LabelList& within) {
  const auto given = step.find<Intensity>(parameter);
  if (!given) return std::nullopt;
  if (!given->percent) return given->amount;
  const std::optional<ValueRange> present = valueRangeOf(context, input, within);
  context.progress.restart(step.operation().passes);
  const double value = given->amount / 100 * present.value_or(input.bounds).high;
  context.choose(parameter, present ? value : NAN);
  return value;
}

State onLabelGrid(const State& input, const ExecutionContext& context) {
  State sampled = input;
  sampled.setImage(broughtOnto(context, input, input.labelGrid()));
  return sampled;
}

StoredRange storedRangeOf(const Image& image, double min, double max) {
  // Rounding the bounds to floats lets `max=0.003` include the voxels that display as 0.003.
  if (image.isFloat())
    return intersection({static_cast<float>(min), static_cast<float>(max)}, kFiniteFloats);
  // A bound that the user typed as the exact value of a grey level must include that level, even if
  // the file stored its value scale as float32.
  const ValueScale& scale = image.scale;
  const double largest = std::max(std::abs(image.bounds.low), std::abs(image.bounds.high));
  const double slack =
      scale.givesWholeValues() ? 1e-6 : std::clamp(2e-7 * largest / scale.step, 1e-6, 0.05);
  const double low = std::clamp(std::ceil(scale.level(min) - slack), 0.0, kMaxLevel + 1.0);
  const double high = std::clamp(std::floor(scale.level(max) + slack), -1.0, double{kMaxLevel});
  return intersection({static_cast<float>(low), static_cast<float>(high)}, image.valid());
}

Selection selectionOf(const Step& step, const State& input, const ExecutionContext& context) {
  const LabelList within = labelsOf(step, "within");
  const double min = valueOf(step, "min", input, context, within).value_or(-HUGE_VAL);
  const double max = valueOf(step, "max", input, context, within).value_or(HUGE_VAL);
  State sampled = onLabelGrid(input, context);
  const StoredRange range = storedRangeOf(sampled, min, max);
  return {std::move(sampled), range};
}

Mask maskOf(const Selection& selection, const LabelList& within, const ExecutionContext& context) {
  const auto& [state, range] = selection;
  const MaskedImage image = imageWithin(context, state, within);
  const LabelSet seen(context.engine, within);
  const Operands operands{&image.intensities, image.labels};
  const Int3 size = state.grid.size;
  return state.isFloat()
             ? selectVoxels(context, size, kernels::HasFloat{range, seen.filter()}, operands)
             : selectVoxels(context, size, kernels::HasLevel{range.levels(), seen.filter()},
                            operands);
}

LabelList labelsOf(const Step& step, std::string_view parameter) {
  if (!step.has(parameter)) return {};
  if (const auto one = step.find<Level>(parameter)) return {*one};
  return step.find<LabelList>(parameter).value_or(LabelList{});
}

LabelList seedsOf(const Step& step, const State& input) {
  const LabelList all = input.labels.all();
  if (const LabelList given = labelsOf(step, "seeds"); !given.empty())
    return intersectionOf(ascending(given), all);
  return differenceOf(
      all, unionOf(lockedLabels(input.labelStyles), ascending(labelsOf(step, "within"))));
}

Connectivity connectivityOf(const Step& step) {
  return step.get<std::string>("connectivity") == "6" ? Connectivity::Faces : Connectivity::Corners;
}

Overwrite overwriteOf(const Step& step) {
  const std::string rule = step.has("overwrite") ? step.get<std::string>("overwrite") : "yes";
  return rule == "share" ? Overwrite::Share : (rule == "no" ? Overwrite::No : Overwrite::Yes);
}

std::string cacheKeyOf(const State& state, const std::string& image) {
  const Image& own = state.imageNamed(image);
  const Grid& grid = state.labelGrid();
  const glm::dmat4 map = glm::inverse(own.grid.indexToPatient()) * grid.indexToPatient();
  return fmt::format(" {} {} {} {} {} {} {}", own.intensities->version.number(), own.scale.step,
                     own.scale.offset, own.valid().low, own.valid().high, formatSize(grid.size),
                     fmt::join(std::span(glm::value_ptr(map), 16), " "));
}

glm::dvec3 indexOf(const glm::dvec3& point, const Grid& source, const Grid& grid) {
  // Rounding removes the error of going through millimetres, so integers and halves stay exact.
  constexpr double kFinest = 1 << 24;
  return glm::round(grid.index(source.position(point)) * kFinest) / kFinest;
}

Mask maskOf(const Step& step, const State& input, const ExecutionContext& context) {
  return maskOf(context, input, labelsOf(step, "label"));
}

void noteIfAbsent(const Step& step, const State& input, const ExecutionContext& context,
                  State& next) {
  const LabelList labels = labelsOf(step, "label");
  if (const VoxelsPtr all = volumeHolding(context, input, labels);
      all && !rangeOf(context, {*all, all.get(), labels}).empty())
    return;
  std::vector<LabelNumber> numbers;
  for (const Level label : labels) numbers.push_back(numberOf(label, input.labelStyles));
  next.notices.push_back(
      fmt::format("'{}' finds no voxel with the label {}, so all values are now the same.",
                  step.text(), fmt::join(numbers, " or ")));
}

State withIntensities(State state, VoxelsPtr intensities) {
  state.intensities = std::move(intensities);
  return state;
}

State withAssignedLabel(const Step& step, const State& input, const ExecutionContext& context,
                        Mask mask) {
  return withExtent(context, input, labelsOf(step, "label").front(), std::move(mask),
                    overwriteOf(step));
}

State withGrownClasses(const Step& step, const State& input, const ExecutionContext& context,
                       const LabelList& labels, VoxelsPtr classes, OldVoxels old) {
  const LabelList within = ascending(labelsOf(step, "within"));
  const LabelList spared = differenceOf(input.labels.all(), unionOf(labels, within));
  const Overwrite overwrite = overwriteOf(step);
  if (overwrite == Overwrite::No && !spared.empty()) {
    Mask open = maskOf(context, input, spared);
    invert(context, open);
    classes = labelsWithin(context, *classes, open);
  }
  State next = withClasses(context, input, labels, *classes, old,
                           overwrite == Overwrite::No ? Overwrite::Yes : overwrite);
  if (!within.empty() && intersectionOf(within, input.labels.all()).empty())
    next.notices.push_back(
        fmt::format("{} labels nothing, as no label of within has voxels.", step.quoted()));
  return next;
}

State withChangedLabels(const Step& step, const State& input, const ExecutionContext& context,
                        const MaskChange& change) {
  const LabelList labels = ascending(labelsOf(step, "label"));
  if (labels.size() > 1)
    context.progress.restart((step.operation().passes + 7) * static_cast<double>(labels.size()));
  return withEachChanged(context, input, labels, change, overwriteOf(step));
}

State withBounds(State state, const ValueRange& bounds) {
  constexpr double kSlack = 1e-6;
  ValueScale& scale = state.scale;
  const double low = std::floor(scale.level(bounds.low) + kSlack);
  const double high = std::ceil(scale.level(bounds.high) - kSlack);
  if (state.isFloat() || !(high - low <= kMaxLevel)) {
    state.switchToFloats();
    return state;
  }
  state.bounds = {scale.value(low), scale.value(high)};
  if (low < 0 || high > kMaxLevel) scale.offset = state.bounds.low;
  return state;
}

State withQuantity(State state, const Step& step, std::string unit) {
  state.switchToFloats();
  state.mayHaveNonFinite = false;
  state.unit = std::move(unit);
  state.derivation += step.text() + "\n";
  return state;
}

State withStored(State next, const ExecutionContext& context, const Field<float>& field,
                 const kernels::FieldFormula& formula, const Voxels* values) {
  next.intensities = storeField(context, field, next.type, formula, values);
  return next;
}

}  // namespace vxs::steps
