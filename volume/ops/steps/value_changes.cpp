// Pointwise intensity operations: clamp, invert, mask and conversion to SUV.

#include "volume/algorithms/padding.hpp"
#include "volume/compute/kernels/levels.hpp"
#include "volume/io/dicom/origin.hpp"
#include "volume/io/dicom/suv.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

using kernels::BuildLookupTable;

/// Like `withBounds`, but refines the scale if that makes each of `values` an exact grey level.
State withScaleCovering(const State& input, const Step& step, const ValueRange& bounds,
                        std::initializer_list<double> values) {
  State finer = input;
  for (const double parts : {1, 2, 4, 5, 8, 10, 20, 100, 1000}) {
    finer.scale.step = input.scale.step / parts;
    const auto isALevel = [&](double value) {
      return std::abs(std::remainder(finer.scale.level(value), 1)) < 1e-6;
    };
    if (bounds.width() / finer.scale.step <= kMaxLevel && std::ranges::all_of(values, isALevel))
      return withBounds(finer, step, bounds);
  }
  return withBounds(input, step, bounds);
}

/// Applies `change` by lookup table. If `kept` lists labels, all other voxels get `outside`.
State withChanged(const State& input, const State& next, const ExecutionContext& context,
                  const BuildLookupTable::Change& change, const LabelList& kept = {},
                  double outside = 0) {
  const Scratch<Level> table(context.engine, BuildLookupTable::kEntries.length);
  const BuildLookupTable tabulate{table.address(), input.scale, next.scale, change};
  context.run(tabulate, BuildLookupTable::kEntries.items(), ExecutionContext::kVoxelCost);
  const LabelSet labels(context.engine, kept);
  const kernels::MapLevels map{table.address(), labels.filter(), tabulate.levelOf(outside)};
  return withIntensities(next, context.make({input.grid.size}, map, input.intensities.get(),
                                            kept.empty() ? nullptr : input.labels.get()));
}

State clamp(const Step& step, const State& input, const ExecutionContext& context) {
  const double low = valueOf(step, "min", input, context).value_or(-HUGE_VAL);
  const double high = valueOf(step, "max", input, context).value_or(HUGE_VAL);
  const auto clamped = [=](double value) { return std::min(std::max(value, low), high); };
  const ValueRange bounds{clamped(input.bounds.low), clamped(input.bounds.high)};
  return withChanged(input, withScaleCovering(input, step, bounds, {bounds.low, bounds.high}),
                     context, {.limits = {low, high}});
}

State invertValues(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  const LevelRange present = rangeOf(context, input.image());
  const double sum = input.scale.value(present.low) + input.scale.value(present.high);
  return withChanged(input, input, context, {.sign = -1, .shift = sum});
}

State mask(const Step& step, const State& input, const ExecutionContext& context) {
  const std::optional<double> given = valueOf(step, "outside", input, context);
  State plain = withoutPadding(input, {}, context);
  const double outside = given.value_or(plain.bounds.low);
  const ValueRange bounds{std::min(plain.bounds.low, outside),
                          std::max(plain.bounds.high, outside)};
  State next = withScaleCovering(plain, step, bounds, {outside});
  noteIfAbsent(step, input, context, next);
  if (given && input.padding) plain.labels = labelsOfValidVoxels(input, context);
  next = withChanged(plain, next, context, {}, labelsOf(step, "label"), outside);
  return given ? next : withPaddingOf(input, next, context);
}

std::size_t maskScratch(const Step& /*step*/, const Grid& grid, const Scan& source) {
  return scratch_bytes::levelTable() +
         (source.padding ? scratch_bytes::volume(grid.size) + scratch_bytes::histogram() : 0);
}

State suv(const Step& step, const State& input, const ExecutionContext& context) {
  if (!input.derivation.empty())
    throw Error("suv: the values are not the scan's own any more; put this step earlier");
  const auto [factors, notices] = dicom::suvConversionOf(*input.source);
  const auto [least, most] = std::ranges::minmax(factors);
  State next = withQuantity(input, step, std::string(dicom::kSuvUnit), 0);
  next.notices.insert(next.notices.end(), notices.begin(), notices.end());

  // Per-slice SUV factors that differ only by the rounding of their times count as one factor.
  constexpr double kRounding = 2e-4;
  if (most <= least * (1 + kRounding)) {
    const double factor = context.choose("factor", factors.front());
    next.scale = {factor * input.scale.step, factor * input.scale.offset};
    next.bounds = {factor * input.bounds.low, factor * input.bounds.high};
    return next;
  }

  context.choose("least_factor", least);
  context.choose("greatest_factor", most);
  const auto [low, high] = input.bounds;
  next.bounds = {std::min({least * low, most * low, 0.0}),
                 std::max({least * high, most * high, 0.0})};
  // Choose the new scale so that the value zero is exactly a grey level.
  const double size = next.bounds.width() > 0 ? next.bounds.width() / (kMaxLevel - 1) : 1;
  next.scale = {size, std::floor(next.bounds.low / size) * size};
  next.bounds = {next.scale.offset, std::ceil(next.bounds.high / size - 1e-6) * size};
  std::vector<ValueScale> maps;
  for (int z = 0; z < input.grid.size.z; ++z) {
    const double factor = factors[dicom::imageUnder(*input.source, context.whole(input.grid),
                                                    context.firstSlice() + z)];
    maps.push_back(
        {factor * input.scale.step / size, next.scale.level(factor * input.scale.offset)});
  }
  const Scratch<ValueScale> table(context.engine, maps);
  return withIntensities(next,
                         context.make({input.grid.size}, kernels::RescaleSlices{table.address()},
                                      input.intensities.get()));
}

}  // namespace

std::vector<Operation> valueChanges() {
  return {
      {.name = "clamp",
       .title = "Clamp",
       .help = "Clamps (clips) the intensities to a range.",
       .parameters = {intensityParameter("min", "Lower values are raised to this.", true),
                      intensityParameter("max", "Higher values are lowered to this.")},
       .passes = 2,
       .check = checkRange,
       .footprint = pointwiseAfterReduction,
       .scratchBytes = scratchSum<scratch_bytes::levelTable>,
       .run = clamp},
      {.name = "invert",
       .title = "Invert",
       .help = "Inverts the intensities: each value v becomes minimum + maximum - v.",
       .passes = 3,
       .footprint = [](const Step& /*step*/,
                       const Grid& /*grid*/) { return Footprint{.reduce = reduceRange}; },
       .scratchBytes = scratchSum<scratch_bytes::levelTable>,
       .run = invertValues},
      {.name = "mask",
       .title = "Mask",
       .help = "Masks the volume: keeps the values inside a label, and replaces the rest.",
       .parameters = {labelListParameter("The labels to keep."),
                      intensityParameter(
                          "outside",
                          "The value outside the labels; by default the scan's minimum. A value "
                          "that is given also replaces missing voxels.")},
       .passes = 3,
       .handlesPadding = true,
       .footprint = pointwiseAfterReduction,
       .scratchBytes = maskScratch,
       .run = mask},
      {.name = "suv",
       .title = "SUV",
       .help = "Converts PET activity to the body-weight standardised uptake value (SUV).",
       .details = "SUV is activity × weight / decayed dose, from each slice's DICOM tags, "
                  "following IBSI's manual.\n[PET and SUV](pet.md) gives the rules. An error names "
                  "a tag that is missing or implausible.",
       .footprint = pointwise,
       .run = suv},
  };
}

}  // namespace vxs::steps
