#include <fmt/core.h>

#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/filters.hpp"
#include "volume/compute/kernels/levels.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

Footprint gaussianFootprint(const Step& step, const Grid& grid) {
  return footprintOf(radiusOf(step, "sigma", grid, kTruncationSigmas));
}

Footprint boxFootprint(const Step& step, const Grid& grid) {
  return footprintOf(radiusOf(step, "radius", grid));
}

SeparableKernel gaussianOf(const Step& step, const Grid& grid) {
  return gaussianKernel(step.get<Length>("sigma").inVoxels(grid),
                        gaussianFootprint(step, grid).halo);
}

std::size_t convolutionScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  return scratch_bytes::convolution(grid.size, step.footprint(grid).halo);
}

State convolved(const State& input, const ExecutionContext& context,
                const SeparableKernel& kernel) {
  if (kernel.radius() == Int3{}) return input;
  return withIntensities(input, convolve(context, *input.intensities, kernel));
}

State gaussian(const Step& step, const State& input, const ExecutionContext& context) {
  return convolved(input, context, gaussianOf(step, input.grid));
}

State mean(const Step& step, const State& input, const ExecutionContext& context) {
  return convolved(input, context, boxKernel(boxFootprint(step, input.grid).halo));
}

Footprint medianFootprint(const Step& step, const Grid& grid) {
  const Footprint footprint = boxFootprint(step, grid);
  if (const Int3 box = windowSize(footprint.halo); voxelCount(box) > kernels::kMaxMedianWindow) {
    rejectStep(step, fmt::format("radius gives a box of {} voxels; the limit is {} in all",
                                 formatSize(box), kernels::kMaxMedianWindow));
  }
  return footprint;
}

State median(const Step& step, const State& input, const ExecutionContext& context) {
  const Int3 radius = medianFootprint(step, input.grid).halo;
  if (radius == Int3{}) return input;
  const double cost =
      4 * ExecutionContext::kVoxelCost * static_cast<double>(voxelCount(windowSize(radius)));
  return withIntensities(input, withVoxelType(input.type, [&]<typename Voxel>(Voxel) {
                           return context.make(input.layout(), kernels::Median<Voxel>{radius},
                                               input.intensities.get(), nullptr, cost);
                         }));
}

template <bool Greatest>
State extreme(const Step& step, const State& input, const ExecutionContext& context) {
  return withIntensities(input, minMaxFilter(context, input.intensities,
                                             boxFootprint(step, input.grid).halo, Greatest));
}

Footprint tophatFootprint(const Step& step, const Grid& grid) {
  const Int3 radius = boxFootprint(step, grid).halo;
  return {.halo = radius + radius};
}

State tophat(const Step& step, const State& input, const ExecutionContext& context) {
  const Int3 radius = boxFootprint(step, input.grid).halo;
  const auto opened =
      minMaxFilter(context, minMaxFilter(context, input.intensities, radius, false), radius, true);
  State next = input;
  next.derivation += step.text() + "\n";
  next.scale.offset = 0;
  next.bounds = {0, input.bounds.width()};
  return withIntensities(next, withVoxelType(input.type, [&]<typename Voxel>(Voxel) {
                           return context.make(input.layout(), kernels::Subtract<Voxel>{},
                                               input.intensities.get(), opened.get());
                         }));
}

State unsharp(const Step& step, const State& input, const ExecutionContext& context) {
  const double amount = step.get<double>("amount");
  const ValueRange& old = input.bounds;
  const State next =
      withBounds(input, {old.low - amount * old.width(), old.high + amount * old.width()});
  const double ratio = input.scale.step / next.scale.step;
  const SeparableKernel gaussian = gaussianOf(step, input.grid);
  if (context.engine.specialises(typeid(kernels::Sharpen)) &&
      largestOf(gaussian.radius()) <= kernels::Sharpen::kMaxRadius) {
    const kernels::Sharpen sharpen{
        gaussian,
        {static_cast<float>(-amount * ratio), static_cast<float>((1 + amount) * ratio),
         static_cast<float>(next.scale.level(input.scale.offset))}};
    return withIntensities(next, context.make(next.layout(), sharpen, input.intensities.get()));
  }
  const double base = input.scale.level(old.low);
  Field<float> blurred = loadField(context, *input.intensities, base);
  Field<float> spare(context.engine, blurred.size);
  correlate(context, blurred, spare, gaussian);
  return withStored(
      next, context, blurred,
      {.factor = static_cast<float>(-amount * ratio),
       .offset = static_cast<float>(next.scale.level(input.scale.offset) - amount * ratio * base),
       .valueFactor = static_cast<float>((1 + amount) * ratio)},
      input.intensities.get());
}

Footprint gradientFootprint(const Step& step, const Grid& grid) {
  const Footprint footprint = gaussianFootprint(step, grid);
  if (footprint.changesNothing) rejectStep(step, "sigma is too small to reach the next voxel");
  return footprint;
}

std::string unitPerLength(const State& input) {
  return (input.unit.empty() ? "1" : input.unit) + "/" + input.grid.lengthUnit();
}

State gradient(const Step& step, const State& input, const ExecutionContext& context) {
  const Grid& grid = input.grid;
  const Int3 radius = gradientFootprint(step, grid).halo;
  const glm::dvec3 sigma = step.get<Length>("sigma").inVoxels(grid);
  kernels::GradientMagnitude length{
      .parts = {},
      .base = static_cast<float>(input.scale.level(input.bounds.middle())),
      .factor = static_cast<float>(input.scale.step)};
  for (int axis = 0; axis < 3; ++axis) {
    SeparableKernel& kernel = length.parts.at(axis) = gaussianKernel(sigma, radius);
    for (int offset = -radius[axis]; float& weight : kernel.weights.at(axis)) {
      weight *= static_cast<float>(offset++ /
                                   (sigma[axis] * sigma[axis] * grid.measuringSpacing()[axis]));
    }
  }
  return withIntensities(withQuantity(input, step, unitPerLength(input)),
                         gradientMagnitude(context, *input.intensities, length));
}

Footprint laplacianFootprint(const Step& /*step*/, const Grid& /*grid*/) {
  return footprintOf({1, 1, 1});
}

State laplacian(const Step& step, const State& input, const ExecutionContext& context) {
  const glm::dvec3 spacing = input.grid.measuringSpacing();
  const State next = withQuantity(input, step, unitPerLength(input) + "2");
  const kernels::Laplacian sum{toTriple<float>(input.scale.step / (spacing * spacing))};
  return withIntensities(next, context.make(next.layout(), sum, input.intensities.get()));
}

}  // namespace

std::vector<Operation> filters() {
  return {
      {.name = "gaussian",
       .title = "Gaussian",
       .sentence = "Blur with a Gaussian of {sigma}",
       .help = "A Gaussian filter smooths the volume. Its kernel is truncated at 4 sigma.",
       .keywords = "blur",
       .details = "The kernel's radius may be up to 4,096 voxels. The result matches "
                  "`scipy.ndimage.gaussian_filter`.",
       .parameters = {sigmaParameter()},
       .footprint = gaussianFootprint,
       .scratchBytes = convolutionScratch,
       .run = gaussian},
      {.name = "median",
       .title = "Median",
       .sentence = "Take the median within {radius}",
       .help = "A median filter over a box removes noise and preserves edges.",
       .keywords = "denoise despeckle",
       .details = "The box may hold up to 65,535 voxels. The result is exactly that of "
                  "`scipy.ndimage.median_filter`.",
       .parameters = {boxRadiusParameter()},
       .footprint = medianFootprint,
       .run = median},
      {.name = "mean",
       .title = "Mean",
       .sentence = "Take the mean within {radius}",
       .help = "A mean (box) filter replaces each voxel with the average of a box around it.",
       .details = "The result matches `scipy.ndimage.uniform_filter`.",
       .parameters = {boxRadiusParameter()},
       .footprint = boxFootprint,
       .scratchBytes = convolutionScratch,
       .run = mean},
      {.name = "minimum",
       .title = "Minimum",
       .sentence = "Take the minimum within {radius}",
       .help = "A minimum filter (greyscale erosion) takes the lowest value in a box.",
       .details = "The result is exactly that of `scipy.ndimage.minimum_filter`.",
       .parameters = {boxRadiusParameter()},
       .passes = 4,
       .footprint = boxFootprint,
       .scratchBytes = scratchSum<scratch_bytes::minMaxFilter>,
       .run = extreme<false>},
      {.name = "maximum",
       .title = "Maximum",
       .sentence = "Take the maximum within {radius}",
       .help = "A maximum filter (greyscale dilation) takes the highest value in a box.",
       .details = "The result is exactly that of `scipy.ndimage.maximum_filter`.",
       .parameters = {boxRadiusParameter()},
       .passes = 4,
       .footprint = boxFootprint,
       .scratchBytes = scratchSum<scratch_bytes::minMaxFilter>,
       .run = extreme<true>},
      {.name = "tophat",
       .title = "Top-hat",
       .sentence = "Extract bright details within {radius}",
       .help = "A white top-hat transform keeps bright features that are smaller than a box.",
       .details = "The result is exactly that of `scipy.ndimage.white_tophat`.",
       .parameters = {radiusParameter("radius", boxRadiusParameter().help, 5, 30)},
       .passes = 18,
       .footprint = tophatFootprint,
       .scratchBytes = scratchSum<scratch_bytes::minMaxFilter>,
       .run = tophat},
      {.name = "unsharp",
       .title = "Unsharp mask",
       .sentence = "Sharpen details of {sigma}",
       .help = "Unsharp masking sharpens by adding the detail that a Gaussian would remove.",
       .details = "Each value `v` becomes `v + amount (v - gaussian(v))`.",
       .parameters = {sigmaParameter(),
                      numberParameter(ParameterType::Number, "amount",
                                      "The weight of the added detail.", 1.0, {0, 10})},
       .passes = 5,
       .footprint = gaussianFootprint,
       .mayMakeFloats = always,
       .scratchBytes = scratchSum<scratch_bytes::correlation>,
       .run = unsharp},
      {.name = "gradient",
       .title = "Gradient magnitude",
       .sentence = "Find edges at a scale of {sigma}",
       .help = "Computes the gradient magnitude of the smoothed values, per millimetre.",
       .details = "The result matches `scipy.ndimage.gaussian_gradient_magnitude`, with each axis "
                  "divided by its spacing.",
       .parameters = {sigmaParameter()},
       .passes = 10,
       .makesQuantity = true,
       .footprint = gradientFootprint,
       .mayMakeFloats = always,
       .scratchBytes = scratchSum<scratch_bytes::gradientMagnitude>,
       .run = gradient},
      {.name = "laplacian",
       .title = "Laplacian",
       .sentence = "Take the Laplacian",
       .help = "Computes the Laplacian from the six neighbours, per square millimetre.",
       .details =
           "After a `gaussian`, bright blobs are negative and edges cross zero. The result matches "
           "`scipy.ndimage.laplace`, with each axis divided by the square of its spacing.",
       .makesQuantity = true,
       .footprint = laplacianFootprint,
       .mayMakeFloats = always,
       .run = laplacian},
  };
}

}  // namespace vxs::steps
