#include <fmt/core.h>

#include <glm/common.hpp>

#include "volume/compute/kernels/masks.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

using BallChange = Mask (*)(const ExecutionContext& context, Mask mask,
                            const DistanceScale& distanceScale, double radius);

template <int Balls>
Footprint ballFootprint(const Step& step, const Grid& grid) {
  const glm::dvec3 voxels =
      glm::min(step.get<Length>("radius").inVoxels(grid) * (1 + 1e-6), double{kMaxSide});
  return footprintOf(toInt3(glm::floor(voxels) * double{Balls}));
}

/// Binary morphology with a ball: applies each of `Changes` (dilation or erosion) in turn.
template <BallChange... Changes>
State byBall(const Step& step, const State& input, const ExecutionContext& context) {
  const auto& radius = step.get<Length>("radius");
  const DistanceScale distanceScale(radius.unitsPerVoxel(input.grid));
  const auto apply = [&](Mask mask, const Box& /*box*/) {
    ((mask = Changes(context, mask, distanceScale, radius.amount)), ...);
    return mask;
  };
  const bool grows = std::array{Changes...}.front() == dilate;
  const Int3 margin = (grows ? ballFootprint<1>(step, input.grid).halo : Int3{}) + Int3{1, 1, 1};
  return withChangedLabels(step, input, context, {apply, margin, grows});
}

template <int Balls>
std::size_t ballScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  return Balls * scratch_bytes::mask(grid.size) +
         scratch_bytes::ball(grid.size, ballFootprint<1>(step, grid).halo);
}

template <BallChange... Changes>
Operation ballOperation(const char* name, const char* title, const char* help) {
  Parameter radius = radiusParameter(
      "radius", "The ball's radius. The ball includes voxels at exactly this distance.", 1, 10);
  radius.sliderStep = 0.1;
  return {.name = name,
          .title = title,
          .sentence = static_cast<char>(name[0] - 'a' + 'A') + std::string(name + 1) +
                      " {label} by {radius}",
          .help = help,
          .keywords = sizeof...(Changes) == 1 ? "margin" : "",
          .details =
              "The volume's edge does not count as background, so it does not erode the label. The "
              "result is exactly that of SciPy's `binary_dilation` and `binary_erosion`.\nA radius "
              "of over 16 voxels may need 12 more bytes of temporary memory per voxel.",
          .writes = Role::Labels,
          .parameters = {radius, eachLabelParameter(), overwriteParameter()},
          .passes = 2 + 3 * sizeof...(Changes),
          .actsOnEachLabel = true,
          .footprint = ballFootprint<sizeof...(Changes)>,
          .scratchBytes = ballScratch<sizeof...(Changes)>,
          .run = byBall<Changes...>};
}

Int3 paddedSize(const Step& step, const Grid& grid) {
  const Int3 margin = ballFootprint<1>(step, grid).halo;
  return grid.size + margin + margin;
}

Footprint closingFootprint(const Step& step, const Grid& grid) {
  if (largestOf(paddedSize(step, grid)) > kMaxSide)
    rejectStep(step, fmt::format("with a margin of that radius, the volume passes {} voxels a side",
                                 kMaxSide));
  return ballFootprint<2>(step, grid);
}

std::size_t closeScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  const Int3 size = paddedSize(step, grid);
  return 2 * scratch_bytes::mask(size) +
         scratch_bytes::ball(size, ballFootprint<1>(step, grid).halo);
}

/// Morphological closing. The mask is padded first, as the erosion could not otherwise undo a
/// dilation that reached the edge of the volume.
State closeLabel(const Step& step, const State& input, const ExecutionContext& context) {
  const auto& radius = step.get<Length>("radius");
  const DistanceScale distanceScale(radius.unitsPerVoxel(input.grid));
  const Int3 margin = ballFootprint<1>(step, input.grid).halo;
  const auto apply = [&](Mask mask, const Box& box) {
    mask = cropOrPad(context, mask, {Int3{} - margin, box.size + margin + margin});
    mask = dilate(context, mask, distanceScale, radius.amount);
    mask = erode(context, mask, distanceScale, radius.amount);
    return cropOrPad(context, mask, {margin, box.size});
  };
  return withChangedLabels(step, input, context, {apply});
}

Operation closing() {
  Operation operation = ballOperation<dilate, erode>(
      "close", "Closing",
      "Morphological closing (dilate, then erode) fills gaps narrower than a ball.");
  operation.details =
      "The closing works as if the volume were padded with background, so the label does not grow "
      "towards the volume's edge.\nThe result is exactly that of SciPy's `binary_closing` on a "
      "padded volume.\nA radius of over 16 voxels may need 12 more bytes of temporary memory for "
      "each voxel of the padded volume.";
  operation.footprint = closingFootprint;
  operation.scratchBytes = closeScratch;
  operation.run = closeLabel;
  return operation;
}

Footprint smoothFootprint(const Step& step, const Grid& grid) {
  return footprintOf(radiusOf(step, "sigma", grid, kTruncationSigmas));
}

State smooth(const Step& step, const State& input, const ExecutionContext& context) {
  const Int3 radius = smoothFootprint(step, input.grid).halo;
  const SeparableKernel gaussian =
      gaussianKernel(step.get<Length>("sigma").inVoxels(input.grid), radius);
  const auto apply = [&](const Mask& label, const Box& box) {
    using kernels::SmoothMask;
    if (context.engine.specialises(typeid(SmoothMask)) &&
        largestOf(radius) <= SmoothMask::kRadius) {
      Mask smoothed(context.engine, box.size);
      SmoothMask kernel{label.view(), smoothed.view()};
      for (int axis = 0; axis < 3; ++axis)
        std::ranges::copy(gaussian.weights.at(axis),
                          &kernel.weights.at(axis).at(SmoothMask::kRadius - radius[axis]));
      context.run(kernel, smoothed.words.size, 2 * ExecutionContext::kWordCost);
      return smoothed;
    }
    Field<float> outside(context.engine, box.size);
    Field<float> spare(context.engine, box.size);
    context.run(kernels::LoadComplement{label.view(), outside.view()}, box.size,
                ExecutionContext::kVoxelCost);
    correlate(context, outside, spare, gaussian);
    return selectVoxels(context, box.size, kernels::IsAtMost{outside.view(), 0.5F});
  };
  return withChangedLabels(step, input, context, {apply, radius + Int3{1, 1, 1}});
}

}  // namespace

std::vector<Operation> morphology() {
  return {
      ballOperation<dilate>("dilate", "Dilate",
                            "Morphological dilation grows the label by a ball."),
      ballOperation<erode>("erode", "Erode", "Morphological erosion shrinks the label by a ball."),
      ballOperation<erode, dilate>(
          "open", "Opening",
          "Morphological opening (erode, then dilate) removes parts thinner than a ball."),
      closing(),
      {.name = "smooth",
       .title = "Smooth a label",
       .sentence = "Smooth {label} by {sigma}",
       .help = "Smooths the label's mask with a Gaussian, and thresholds it at one half.",
       .writes = Role::Labels,
       .parameters = {sigmaParameter(), eachLabelParameter(), overwriteParameter()},
       .passes = 7,
       .actsOnEachLabel = true,
       .footprint = smoothFootprint,
       .scratchBytes =
           scratchSum<scratch_bytes::mask, scratch_bytes::correlation, scratch_bytes::mask>,
       .run = smooth},
  };
}

}  // namespace vxs::steps
