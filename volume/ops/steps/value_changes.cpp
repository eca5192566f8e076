// Pointwise intensity operations: clamp, invert, mask and conversion to SUV.

#include "volume/algorithms/padding.hpp"
#include "volume/compute/kernels/levels.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/dicom/suv.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

using kernels::BuildLookupTable;

/// Like `withBounds`, but switches to floats unless both ends are exactly grey levels, and also
/// `value` if it is given.
State withExactBounds(State state, const ValueRange& bounds, std::optional<double> value = {}) {
  for (const double end : {bounds.low, bounds.high, value.value_or(bounds.low)}) {
    if (std::abs(std::remainder(state.scale.level(end), 1)) > 1e-6) state.switchToFloats();
  }
  return withBounds(std::move(state), bounds);
}

/// Applies `change` to the values of `input`, and stores them as `next` describes. If `kept` lists
/// labels, all other voxels get `outside`. Among floats, missing voxels get `missing`.
State withChanged(const State& input, const State& next, const ExecutionContext& context,
                  const kernels::ValueChange& change, const LabelList& kept = {},
                  double outside = 0, double missing = NAN) {
  const LabelSet labels(context.engine, kept);
  VoxelsPtr layer = imageWithin(context, input, kept).owned;
  if (layer && input.padding) layer = labelsOfValidVoxels(input, layer.get(), context);
  const auto changedBy = [&](const KernelCall& kernel) {
    return withIntensities(
        next, context.make(next.layout(), kernel, input.intensities.get(), layer.get()));
  };
  if (next.isFloat()) {
    return changedBy(kernels::ChangeValues{input.scale, change, labels.filter(),
                                           static_cast<float>(outside), input.valid(),
                                           static_cast<float>(missing)});
  }
  const Scratch<Level> table(context.engine, BuildLookupTable::kEntries.length);
  const BuildLookupTable tabulate{table.address(), input.scale, next.scale, change};
  context.run(tabulate, BuildLookupTable::kEntries.items(), ExecutionContext::kVoxelCost);
  return changedBy(kernels::MapLevels{table.address(), labels.filter(), tabulate.levelOf(outside)});
}

State clamp(const Step& step, const State& input, const ExecutionContext& context) {
  const kernels::ValueChange change{
      .limits = {valueOf(step, "min", input, context).value_or(-HUGE_VAL),
                 valueOf(step, "max", input, context).value_or(HUGE_VAL)}};
  return withChanged(input,
                     withExactBounds(input, {change(input.bounds.low), change(input.bounds.high)}),
                     context, change);
}

State invertValues(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  const ValueRange present = valueRangeOf(context, input).value_or(input.bounds);
  return withChanged(input, input, context, {.sign = -1, .shift = present.low + present.high});
}

Footprint maskFootprint(const Step& step, const Grid& grid) {
  Footprint footprint = pointwiseAfterReduction(step, grid);
  if (!step.find<Intensity>("outside")) footprint.reduceFloats = reduceRange;
  return footprint;
}

State mask(const Step& step, const State& input, const ExecutionContext& context) {
  const std::optional<double> given = valueOf(step, "outside", input, context);
  const State plain = withoutPadding(input, {}, context);
  double outside = given.value_or(plain.bounds.low);
  if (!given && input.isFloat()) outside = valueRangeOf(context, input).value_or(ValueRange{}).low;
  State next = withExactBounds(
      plain, {std::min(plain.bounds.low, outside), std::max(plain.bounds.high, outside)}, outside);
  noteIfAbsent(step, input, context, next);
  next = withChanged(input, next, context, {}, labelsOf(step, "label"), outside, outside);
  return given ? next : withPaddingOf(input, next, context);
}

std::size_t maskScratch(const Step& /*step*/, const Grid& grid, const State& input) {
  return scratch_bytes::levelTable() +
         (input.mayHaveMissing() ? 2 * scratch_bytes::floats(grid.size) + scratch_bytes::histogram()
                                 : 0);
}

State suv(const Step& step, const State& input, const ExecutionContext& context) {
  if (!input.derivation.empty())
    throw Error("suv: the values are not the scan's own any more; put this step earlier");
  const auto [factors, notices] = dicom::suvConversionOf(*input.origin);
  const auto [least, most] = std::ranges::minmax(factors);
  State next = withQuantity(input, step, std::string(dicom::kSuvUnit));
  next.notices.insert(next.notices.end(), notices.begin(), notices.end());

  // Per-slice SUV factors that differ only by the rounding of their times count as one factor.
  constexpr double kRounding = 2e-4;
  const bool isOneFactor = most <= least * (1 + kRounding);
  if (isOneFactor) {
    context.choose("factor", factors.front());
  } else if (!keepsSlicePlanes(input)) {
    throw Error(
        "suv: each slice has its own factor, and the image was turned or moved; put this step "
        "earlier");
  } else {
    context.choose("least_factor", least);
    context.choose("greatest_factor", most);
  }
  std::vector<ValueScale> maps;
  for (int z = 0; z < input.grid.size.z; ++z) {
    const double factor =
        factors[isOneFactor ? 0
                            : dicom::imageUnder(*input.origin, context.whole(input.grid),
                                                context.firstSlice() + z)];
    maps.push_back({factor * input.scale.step, factor * input.scale.offset});
  }
  const Scratch<ValueScale> table(context.engine, maps);
  return withIntensities(next, context.make(next.layout(), kernels::RescaleSlices{table.address()},
                                            input.intensities.get()));
}

}  // namespace

std::vector<Operation> valueChanges() {
  return {
      {.name = "clamp",
       .title = "Clamp",
       .sentence = "Clamp the values",
       .help = "Clamps (clips) the intensities to a range.",
       .parameters = {intensityParameter("min", "Lower values are raised to this.", true),
                      intensityParameter("max", "Higher values are lowered to this.")},
       .passes = 2,
       .check = checkRange,
       .footprint = pointwiseAfterReduction,
       .mayMakeFloats = always,
       .scratchBytes = scratchSum<scratch_bytes::levelTable>,
       .run = clamp},
      {.name = "invert",
       .title = "Invert",
       .sentence = "Invert the values",
       .help = "Inverts the intensities: each value v becomes minimum + maximum - v.",
       .passes = 3,
       .footprint = [](const Step& /*step*/,
                       const Grid& /*grid*/) { return Footprint{.reduce = reduceRange}; },
       .scratchBytes = scratchSum<scratch_bytes::levelTable>,
       .run = invertValues},
      {.name = "mask",
       .title = "Mask",
       .sentence = "Mask the image by {label}",
       .help = "Masks the volume: keeps the values inside a label, and replaces the rest.",
       .parameters = {labelListParameter("The labels to keep."),
                      intensityParameter(
                          "outside",
                          "The value outside the labels; by default the minimum. A value "
                          "that is given also replaces missing voxels.")},
       .passes = 3,
       .handlesPadding = true,
       .footprint = maskFootprint,
       .mayMakeFloats =
           [](const Step& step) { return step.find<Intensity>("outside").has_value(); },
       .scratchBytes = maskScratch,
       .run = mask},
      {.name = "suv",
       .title = "SUV",
       .sentence = "Convert to SUV",
       .help = "Converts PET activity to the body-weight standardised uptake value (SUV).",
       .details = "SUV is activity × weight / decayed dose, from each slice's DICOM tags, "
                  "following IBSI's manual.\n[PET and SUV](pet.md) gives the rules. An error names "
                  "a tag that is missing or implausible.",
       .footprint = pointwise,
       .mayMakeFloats = always,
       .run = suv},
  };
}

}  // namespace vxs::steps
