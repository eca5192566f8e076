// Steps that remove a scanner's artefacts: slow shading, and rings.

#include "volume/compute/kernels/corrections.hpp"

#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "volume/algorithms/bias_field.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// A lattice of about 100,000 nodes, or of every voxel, whose outer nodes are the outer voxels.
Int3 latticeFor(Int3 size) {
  constexpr int kMostNodes = 100'000;
  const auto cappedAt = [&](int side) {
    return Int3{std::min(size.x, side), std::min(size.y, side), std::min(size.z, side)};
  };
  int side = 2;
  while (side < largestOf(size) && voxelCount(cappedAt(side + 1)) <= kMostNodes) ++side;
  return cappedAt(side);
}

/// The value at which there is no signal. A CT in a format without a unit is known by its air.
float zeroOf(const Step& step, const State& input, const std::vector<float>& values) {
  constexpr float kAir = -1000;
  if (const auto given = step.find<Intensity>("zero")) return static_cast<float>(given->amount);
  const auto air =
      std::ranges::count_if(values, [](float value) { return std::abs(value - kAir) < 100; });
  const bool isCt = input.unit.empty() ? 50 * air > std::ssize(values) : input.unit == "HU";
  return isCt ? kAir : 0;
}

/// The value at each node, or NaN where it is missing or not `within`. This is a reduction.
Lattice shadingSamplesOf(const Step& step, const State& input, const ExecutionContext& context) {
  const Int3 whole = context.whole(input.grid).size;
  Lattice samples{latticeFor(whole), {}};
  // A node's number is 0 until its slab has been read, and then its value's key.
  const auto keysOfSlab = [&] {
    const Box own = context.own(input.grid.size);
    const glm::dvec3 pitch = (toVector(whole) - 1.0) / glm::max(toVector(samples.size) - 1.0, 1.0);
    Reductions::Numbers keys(voxelCount(samples.size));
    std::vector<Int3> voxels;
    std::vector<int> nodes;
    for (int node = 0; node < std::ssize(keys); ++node) {
      const int row = node / samples.size.x;
      const glm::dvec3 place =
          toVector({node % samples.size.x, row % samples.size.y, row / samples.size.y});
      const Int3 voxel = toInt3(place * pitch + 0.5) - Int3{0, 0, context.firstSlice()};
      if (!isInside(voxel - own.origin, own.size)) continue;
      voxels.push_back(voxel);
      nodes.push_back(node);
    }
    const LabelList within = ascending(labelsOf(step, "within"));
    const MaskedImage image = imageWithin(context, input, within);
    const std::vector<float> numbers = numbersAt(context, image.intensities, voxels);
    const std::vector<float> labels = image.labels != nullptr
                                          ? numbersAt(context, *image.labels, voxels)
                                          : std::vector<float>(voxels.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (input.valid().contains(numbers[i]) &&
          (within.empty() || std::ranges::binary_search(within, static_cast<Level>(labels[i]))))
        keys[nodes[i]] = kernels::keyOf(numbers[i]);
    }
    return keys;
  };
  for (const std::int64_t key : context.reduction("shading samples", Reductions::sum, keysOfSlab)) {
    const float number = kernels::floatOfKey(static_cast<std::uint32_t>(key));
    samples.values.push_back(key != 0 ? static_cast<float>(input.scale.value(number)) : NAN);
  }
  return samples;
}

State correctBackground(const Step& step, const State& input, const ExecutionContext& context) {
  Lattice samples = shadingSamplesOf(step, input, context);
  const float zero = zeroOf(step, input, samples.values);
  if (!step.find<Intensity>("zero")) context.choose("zero", zero);
  for (float& value : samples.values) value -= zero;
  const Lattice gains = context.derived("gains", [&] {
    return shadingGains(
        samples, labelsOf(step, "within").empty() ? Foreground::Detected : Foreground::Positive,
        step.count("levels"), context.progress);
  });
  const Scratch<float> table(context.engine, gains.values);
  const glm::dvec3 nodesPerVoxel =
      (toVector(gains.size) - 1.0) / glm::max(toVector(context.whole(input.grid).size) - 1.0, 1.0);
  State next = input;
  next.switchToFloats();
  if (std::ranges::none_of(samples.values, [](float signal) { return signal > 0; }))
    next.notices.push_back(fmt::format(
        "{} changes nothing, as none of the voxels to fit is above {:g}.", step.quoted(), zero));
  context.progress.restart();
  return withIntensities(
      next, context.make(next.layout(),
                         kernels::ApplyGain{{table.address(), gains.size},
                                            toTriple<float>(nodesPerVoxel),
                                            context.firstSlice(),
                                            input.scale,
                                            input.valid(),
                                            zero},
                         input.intensities.get(), nullptr, 3 * ExecutionContext::kVoxelCost));
}

void checkBackground(const Step& step) {
  if (step.find<Intensity>("zero").value_or(Intensity{}).percent)
    rejectStep(step, "zero takes a value, not a percentage");
}

Footprint backgroundFootprint(const Step& /*step*/, const Grid& /*grid*/) {
  return {.reduce = shadingSamplesOf};
}

std::size_t backgroundScratch(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  return voxelCount(latticeFor(grid.size)) * (sizeof(Int3) + sizeof(float));
}

glm::dvec3 voxelsPerCircleOf(const Grid& grid) {
  return std::min(grid.spacing.x, grid.spacing.y) / 2 / grid.spacing;
}

/// The most circles that can meet a slice.
int circleCountOf(const Grid& grid) {
  const glm::dvec3 sides = toVector(grid.size) / voxelsPerCircleOf(grid);
  return static_cast<int>(std::hypot(sides.x, sides.y)) + 2;
}

/// The width of the widest ring, in circles.
int ringWidthOf(const Step& step, const Grid& grid) {
  const glm::dvec3 voxels = step.get<Length>("width").inVoxels(grid);
  const double circles = std::round(2 * std::max(voxels.x, voxels.y));
  if (circles > kernels::IsolateRings::kLargestRadius)
    rejectStep(step, fmt::format("width is {:.6g} voxels; the limit is {}", circles / 2,
                                 kernels::IsolateRings::kLargestRadius / 2));
  if (largestOf(glm::dvec3(grid.spacing.x / grid.spacing.y, grid.spacing.y / grid.spacing.x, 1)) >
      16)
    rejectStep(
        step, "rings lie in the slices across k, and these voxels are too far from square in them");
  return static_cast<int>(circles);
}

Footprint ringsFootprint(const Step& step, const Grid& grid) {
  return {.changesNothing = ringWidthOf(step, grid) == 0};
}

State removeRings(const Step& step, const State& input, const ExecutionContext& context) {
  // Interpolation blurs a thin ring, so one round leaves a part of it.
  constexpr int kRounds = 2;
  const Grid grid = context.whole(input.grid);
  const Grid source = input.origin->wholeGrid();
  const auto given = step.find<glm::dvec3>("center");
  const glm::dvec3 centre = given ? indexOf(*given, input.source->wholeGrid(), grid)
                                  : indexOf((toVector(source.size) - 1.0) / 2.0, source, grid);
  const glm::dvec2 pitch = voxelsPerCircleOf(grid);
  const glm::dvec2 last = toVector(grid.size) - 1.0;
  const double nearest =
      glm::length((glm::clamp(glm::dvec2(centre), {0, 0}, last) - glm::dvec2(centre)) / pitch);
  const double farthest = glm::length(
      glm::max(glm::abs(glm::dvec2(centre)), glm::abs(last - glm::dvec2(centre))) / pitch);
  if (nearest > 4 * kMaxSide) rejectStep(step, "center lies far outside the volume");
  const kernels::Circles circles{toTriple<float>(centre), toTriple<float>({pitch, 1}),
                                 static_cast<int>(nearest)};
  std::vector<kernels::Triple<float>> angles;
  for (int i = 0; i < kernels::Circles::kAngles; ++i) {
    const double angle = 2 * std::numbers::pi * (i + 0.5) / kernels::Circles::kAngles;
    angles.push_back(toTriple<float>({std::cos(angle), std::sin(angle), 0}));
  }
  const Scratch<kernels::Triple<float>> directions(context.engine, angles);
  const Int3 profile{static_cast<int>(farthest - nearest) + 2, 1, input.grid.size.z};
  const Field<float> steps(context.engine, profile);
  const Field<float> rings(context.engine, profile);
  const StoredRange limits =
      input.isFloat() ? kFiniteFloats : storedRangeOf(input, input.bounds.low, input.bounds.high);
  const int width = ringWidthOf(step, grid);
  context.progress.restart(3 * kRounds + 2);
  const Field<float> field = loadField(context, *input.intensities, 0);
  for (int round = 0; round < kRounds; ++round) {
    context.run(kernels::FindRadialSteps{field.view(), input.valid(), circles, directions.address(),
                                         steps.view()},
                profile, 150.0 * kernels::Circles::kAngles);
    context.run(kernels::IsolateRings{steps.view(), width, rings.view()}, profile,
                50.0 * (width + 1));
    context.run(kernels::SubtractRings{field.view(), input.valid(), limits, circles, rings.view()},
                field.size, ExecutionContext::kVoxelCost);
  }
  return withStored(input, context, field, {});
}

std::size_t ringsScratch(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  return scratch_bytes::floats(grid.size) +
         2 * scratch_bytes::floats({circleCountOf(grid), 1, grid.size.z});
}

}  // namespace

std::vector<Operation> corrections() {
  return {
      {.name = "correct-background",
       .title = "Correct shading",
       .sentence = "Correct the shading",
       .help =
           "Removes slow shading, such as beam hardening in CT or the bias field of an MR scan.",
       .keywords = "background n4 bias field inhomogeneity cupping flatten",
       .firstMove = "Correct shading",
       .details = "This is the N4 method of Tustison and others, on a lattice of up to 100,000 "
                  "voxels. It divides the signal by the smooth\n"
                  "field that best sharpens its histogram, and keeps the signal's geometric mean. "
                  "The result is floats. Without `within`, the\n"
                  "field is fitted to the voxels above Otsu's threshold, or to all if the darker "
                  "ones are over 60% as bright.\n"
                  "A large region that differs from its surroundings by under about 15% is taken "
                  "for shading; fewer `levels` spare it.",
       .parameters =
           {numberParameter(ParameterType::Count, "levels",
                            "The field has 1 span along each axis at the first level, and twice as "
                            "many at each further one.",
                            3.0, {1, 5}),
            intensityParameter(
                "zero",
                "The value of no signal; by default -1000 for a CT in HU, and otherwise 0."),
            {.name = "within",
             .help = "Fits the field to the voxels of these labels. All voxels are corrected.",
             .type = ParameterType::Labels}},
       .handlesPadding = true,
       .check = checkBackground,
       .footprint = backgroundFootprint,
       .mayMakeFloats = always,
       .scratchBytes = backgroundScratch,
       .run = correctBackground},
      {.name = "remove-rings",
       .title = "Remove rings",
       .sentence = "Remove rings up to {width} wide",
       .help = "Removes the ring artefacts of a CT, round the middle of its slices.",
       .keywords = "artifact detector micro-ct",
       .details = "In each slice across k, the step finds the change in value from each circle to "
                  "the next that most angles share, as in the\n"
                  "method of Sijbers and Postnov. It subtracts the peaks of that profile that are "
                  "no wider than `width`. The wall of a centred\n"
                  "sample stays, but a centred tube or rod that is thinner than `width` is taken "
                  "for a ring. Arcs of under half a circle stay.",
       .parameters =
           {radiusParameter("width", "The width of the widest ring.", 5, 20),
            {.name = "center",
             .help =
                 "A point on the axis of rotation; by default the middle of the source's slices.",
             .type = ParameterType::Point}},
       .handlesPadding = true,
       .footprint = ringsFootprint,
       .scratchBytes = ringsScratch,
       .run = removeRings},
  };
}

}  // namespace vxs::steps
