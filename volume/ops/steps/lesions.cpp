#include <fmt/core.h>

#include "volume/algorithms/sampling.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/compute/kernels/value_statistics.hpp"
#include "volume/ops/steps/common.hpp"

// Segments a PET lesion from one click, at a share of its own maximum.
namespace vxs::steps {
namespace {

/// Finds a lesion's maximum among the own voxels of the image in focus.
class LesionSearch {
 public:
  LesionSearch(const Step& step, const State& input, const ExecutionContext& context)
      : step_(step), input_(input), context_(context), within_(labelsOf(step, "within")) {}

  /// Climbs from `voxel` to a local maximum.
  Int3 peakAbove(Int3 voxel) const {
    const MaskedImage image = imageWithin(context_, input_, within_);
    const LabelSet within(context_.engine, within_);
    const Scratch<Int3> position(context_.engine, std::vector{voxel});
    context_.run(kernels::ClimbToPeak{position.address(), input_.valid(), within.filter()},
                 {1, 1, 1}, ExecutionContext::kVoxelCost, {&image.intensities, image.labels});
    return position.read().front();
  }

  /// The maximum of the voxels of at least `level` that are connected to `peak`, if there are any.
  std::optional<double> maximumAround(Int3 peak, double level) const {
    const Mask region =
        ConnectedComponents(
            context_, maskOf({input_, storedRangeOf(input_, level, HUGE_VAL)}, within_, context_),
            connectivityOf(step_))
            .touching(maskOfVoxel(context_, input_.grid.size, peak));
    const VoxelsPtr marked = context_.make({region.size, Role::Labels},
                                           kernels::AssignLabel{region.view(), {1}}, nullptr);
    const kernels::ValueSums sums = accumulateValueSums(context_, *input_.intensities,
                                                        input_.valid(), marked.get(), {.first = 1})
                                        .front();
    return sums.valid > 0 ? std::optional(input_.scale.value(sums.range().high)) : std::nullopt;
  }

 private:
  const Step& step_;
  const State& input_;
  const ExecutionContext& context_;
  LabelList within_;
};

State lesion(const Step& step, const State& input, const ExecutionContext& context) {
  const glm::dvec3 click = input.source->wholeGrid().position(step.get<glm::dvec3>("seed"));
  const State own = input.withOwnVoxels();
  const std::optional<Int3> start = voxelOf(own, click);
  if (!start) rejectStep(step, fmt::format("seed lies outside the image {}", step.input()));
  const LesionSearch search(step, own, context);
  const Int3 peak = search.peakAbove(*start);
  const auto& min = step.get<Intensity>("min");
  const auto levelFor = [&](double maximum) {
    return min.percent ? min.amount / 100 * maximum : min.amount;
  };

  // The local maximum may be a lesser peak of the lesion. The region's maximum replaces it if the
  // two are still connected at the higher threshold.
  double maximum = own.scale.value(numbersAt(context, *own.intensities, {peak}).front());
  const double hottest = search.maximumAround(peak, levelFor(maximum)).value_or(maximum);
  const bool isOneLesion =
      !(hottest > maximum) || search.maximumAround(peak, levelFor(hottest)) == hottest;
  if (isOneLesion) maximum = hottest;
  context.choose("maximum", maximum);

  const State sampled = onLabelGrid(input, context);
  const StoredRange range =
      storedRangeOf(sampled, context.choose("threshold", levelFor(maximum)), HUGE_VAL);
  const ConnectedComponents components(
      context, maskOf({sampled, range}, labelsOf(step, "within"), context), connectivityOf(step));
  const Int3 seed = sampled.grid.voxelInside(positionOf(own, toVector(peak)))
                        .value_or(step.seed("seed", sampled.grid, input.source->wholeGrid()));
  State next = withAssignedLabel(
      step, input, context, components.touching(maskOfVoxel(context, sampled.grid.size, seed)));
  if (!components.holds(seed)) {
    next.notices.push_back(fmt::format("'{}' finds no lesion at its seed.", step.text()));
  } else if (!isOneLesion) {
    next.notices.push_back(
        fmt::format("'{}' runs into a hotter region, whose maximum is {:.4g}. Click nearer the "
                    "lesion's hottest "
                    "part, raise min, or limit the step with within.",
                    step.text(), hottest));
  }
  return next;
}

}  // namespace

std::vector<Operation> lesions() {
  Parameter min =
      intensityParameter("min", "The threshold: a percentage of the lesion's maximum, or a value.");
  min.defaultValue = Intensity{40, true};
  return {
      {.name = "lesion",
       .title = "Lesion",
       .sentence = "Mark the lesion at {seed} as {label}",
       .help = "Labels the hot spot at a seed, down to a share of that lesion's own maximum.",
       .keywords = "pet suv suvmax tumour tumor isocontour mtv",
       .editor = Editor::LesionClick,
       .details =
           "The step climbs from the seed to a local maximum among the image's own voxels. If the "
           "region above that peak's threshold holds a\nhigher voxel, and the two are still "
           "connected at the higher voxel's threshold, that is the lesion's maximum. The label is "
           "the\nconnected region at or above the threshold, with the image sampled linearly on "
           "the labels' grid.",
       .writes = Role::Labels,
       .parameters = {{.name = "seed",
                       .help = "A voxel in the lesion.",
                       .type = ParameterType::Seed,
                       .required = true},
                      min,
                      connectivityParameter(),
                      labelParameter(),
                      withinParameter(),
                      overwriteParameter()},
       .example = "seed=2,2,2",
       .passes = 45,
       .readsImage = true,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::touching, scratch_bytes::mask,
                                  scratch_bytes::mask, scratch_bytes::volume>,
       .run = lesion},
  };
}

}  // namespace vxs::steps
