#include <fmt/core.h>

#include "volume/compute/kernels/denoisers.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

constexpr std::int64_t kLargestWindow = 65535;

Parameter noiseParameter(std::string name, std::string_view help, double noiseSigmas) {
  Parameter parameter = intensityParameter(
      std::move(name),
      fmt::format("{} `auto` is {:g} standard deviations of the noise.", help, noiseSigmas));
  parameter.mayBeAuto = true;
  parameter.limits = {0, HUGE_VAL};
  return parameter;
}

/// Returns 1 / x² for the intensity `parameter` x, in stored numbers; nullopt if too small to
/// smooth.
std::optional<float> inverseSquareOf(const Step& step, std::string_view parameter,
                                     double noiseSigmas, const State& input,
                                     const ExecutionContext& context) {
  const auto given = valueOf(step, parameter, input, context);
  const double levels =
      given ? *given / input.scale.step : noiseSigmas * estimateNoise(context, input);
  if (!given) context.choose(parameter, levels * input.scale.step);
  if (levels < (input.isFloat() ? 1e-18 : 1e-3)) return std::nullopt;
  return static_cast<float>(1 / (levels * levels));
}

Int3 windowOf(const Step& step, std::string_view parameter, const Grid& grid, double factor = 1) {
  const Int3 radius = radiusOf(step, parameter, grid, factor);
  if (voxelCount(windowSize(radius)) > kLargestWindow) {
    rejectStep(step, fmt::format("{} gives a box of {} voxels; the limit is {} in all", parameter,
                                 formatSize(windowSize(radius)), kLargestWindow));
  }
  return radius;
}

void reduceNoise(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  estimateNoise(context, input);
}

Footprint denoiserFootprint(const Step& step, std::string_view parameter, Int3 halo) {
  const auto given = step.find<Intensity>(parameter);
  return {.halo = halo,
          .reduce = !given ? reduceNoise : (given->percent ? reduceRange : nullptr),
          .reduceFloats = given ? nullptr : reduceFloatRange,
          .changesNothing = halo == Int3{}};
}

constexpr double kBilateralNoiseSigmas = 2.5;

Footprint bilateralFootprint(const Step& step, const Grid& grid) {
  return denoiserFootprint(step, "range", windowOf(step, "sigma", grid, 2));
}

State bilateral(const Step& step, const State& input, const ExecutionContext& context) {
  const Int3 radius = bilateralFootprint(step, input.grid).halo;
  const auto sharpness = inverseSquareOf(step, "range", kBilateralNoiseSigmas, input, context);
  if (radius == Int3{} || !sharpness) return input;
  const glm::dvec3 sigma = step.get<Length>("sigma").inVoxels(input.grid);
  context.progress.restart();
  const double cost =
      ExecutionContext::kVoxelCost * static_cast<double>(voxelCount(windowSize(radius)));
  const kernels::Bilateral kernel{radius, toTriple<float>(0.5 / (sigma * sigma)), *sharpness / 2};
  return withIntensities(
      input, context.make(input.layout(), kernel, input.intensities.get(), nullptr, cost));
}

constexpr double kDiffusionNoiseSigmas = 2.5;

Footprint diffusionFootprint(const Step& step, const Grid& /*grid*/) {
  const int iterations = step.count("iterations");
  return denoiserFootprint(step, "conductance", {iterations, iterations, iterations});
}

State anisotropicDiffusion(const Step& step, const State& input, const ExecutionContext& context) {
  const auto sharpness =
      inverseSquareOf(step, "conductance", kDiffusionNoiseSigmas, input, context);
  if (!sharpness) return input;
  const Grid& grid = input.grid;
  const glm::dvec3 nearness = grid.finestSpacing() / grid.spacing;
  const double base = std::round(input.scale.level(input.bounds.middle()));
  context.progress.restart(step.count("iterations") + 2);
  Field<float> field = loadField(context, *input.intensities, base);
  Field<float> spare(context.engine, grid.size);
  for (int i = 0; i < step.count("iterations"); ++i) {
    context.run(kernels::AnisotropicDiffusion{field.view(), spare.view(),
                                              toTriple<float>(nearness * nearness), *sharpness},
                grid.size, 2 * ExecutionContext::kVoxelCost);
    std::swap(field, spare);
  }
  return withStored(input, context, field, {.offset = static_cast<float>(base)});
}

constexpr double kNlmNoiseSigmas = 1.2;

Footprint nlmFootprint(const Step& step, const Grid& grid) {
  const Int3 search = windowOf(step, "search", grid);
  return denoiserFootprint(step, "strength",
                           search == Int3{} ? search : search + windowOf(step, "patch", grid));
}

kernels::NonLocalMeans nlmRadiiOf(const Step& step, const Grid& grid) {
  return {windowOf(step, "search", grid), windowOf(step, "patch", grid)};
}

std::size_t nlmScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  return scratch_bytes::histogram() +
         (nlmRadiiOf(step, grid).fits() ? 0 : 4 * scratch_bytes::floats(grid.size));
}

State nonLocalMeans(const Step& step, const State& input, const ExecutionContext& context) {
  const auto sharpness = inverseSquareOf(step, "strength", kNlmNoiseSigmas, input, context);
  if (!sharpness) return input;
  const Int3 size = input.grid.size;
  kernels::NonLocalMeans fused = nlmRadiiOf(step, input.grid);
  const Int3 search = fused.search;
  const Int3 window = windowSize(search);
  if (fused.fits()) {
    fused.sharpness = *sharpness / static_cast<float>(voxelCount(windowSize(fused.patch)));
    context.progress.restart();
    return withIntensities(input,
                           context.make(input.layout(), fused, input.intensities.get(), nullptr,
                                        20 * static_cast<double>(voxelCount(window))));
  }
  const SeparableKernel patch = boxKernel(fused.patch);
  Field<float> distances(context.engine, size);
  Field<float> spare(context.engine, size);
  Field<float> mean(context.engine, size);
  Field<float> weights(context.engine, size);
  mean.memory.clear();
  weights.memory.clear();
  const Operands values{input.intensities.get()};
  context.progress.restart(5 * static_cast<double>(voxelCount(window)));
  for (int i = 0; i < voxelCount(window); ++i) {
    const Int3 offset =
        Int3{i % window.x, i / window.x % window.y, i / window.x / window.y} - search;
    if (offset == Int3{}) continue;
    withVoxelType(input.type, [&]<typename Voxel>(Voxel) {
      context.run(kernels::NonLocalMeansDifference<Voxel>{distances.view(), offset}, size,
                  ExecutionContext::kVoxelCost, values);
      correlate(context, distances, spare, patch);
      context.run(kernels::NonLocalMeansAccumulate<Voxel>{distances.view(), mean.view(),
                                                          weights.view(), offset, *sharpness},
                  size, 2 * ExecutionContext::kVoxelCost, values);
    });
  }
  return withStored(input, context, mean, {.valueFactor = 1}, values.values);
}

}  // namespace

std::vector<Operation> denoisers() {
  return {
      {.name = "bilateral",
       .title = "Bilateral filter",
       .sentence = "Denoise bilaterally over {sigma}",
       .help = "A bilateral filter smooths among voxels of similar value, and so preserves edges.",
       .keywords = "denoise",
       .details = "Following Tomasi and Manduchi, the result at `p` is the mean of the voxels `q` "
                  "in a box of radius 2 sigma,\nwith the weights `exp(-|q - p|² / 2 sigma² - (v(q) "
                  "- v(p))² / 2 range²)`.",
       .parameters =
           {sigmaParameter(),
            noiseParameter(
                "range",
                "The standard deviation of the Gaussian that weights differences in value.",
                kBilateralNoiseSigmas)},
       .footprint = bilateralFootprint,
       .scratchBytes = scratchSum<scratch_bytes::histogram>,
       .run = bilateral},
      {.name = "diffusion",
       .title = "Anisotropic diffusion",
       .sentence = "Denoise by diffusion",
       .help = "Anisotropic diffusion smooths noise within regions, but not across edges.",
       .keywords = "denoise anisotropic",
       .details = "This is the Perona-Malik filter. Each iteration adds `Σ w d exp(-w d² / "
                  "conductance²) / (1 + Σ w)`, summed over the\nsix neighbours. `d` is the "
                  "neighbour's value minus the voxel's, and `w` is `(h / s)²`, where `h` is the "
                  "grid's finest\nspacing and `s` is the spacing towards that neighbour.",
       .parameters = {numberParameter(ParameterType::Count, "iterations",
                                      "The number of iterations.", 5.0, {1, 1000}),
                      noiseParameter("conductance",
                                     "The difference in value that counts as an edge.",
                                     kDiffusionNoiseSigmas)},
       .footprint = diffusionFootprint,
       .scratchBytes = scratchSum<scratch_bytes::histogram, scratch_bytes::correlation>,
       .run = anisotropicDiffusion},
      {.name = "nlm",
       .title = "Non-local means",
       .sentence = "Denoise by non-local means",
       .help = "Non-local means averages voxels with similar patches. It is the denoiser that best "
               "preserves detail.",
       .keywords = "denoise",
       .firstMove = "Remove noise",
       .details = "Following Buades, Coll and Morel, the result is the mean of the voxels `p + o` "
                  "in the search box, with the weights\n`exp(-D / strength²)`. `D` is the mean of "
                  "`(v(q + o) - v(q))²` over the voxels `q` of the patch around `p`.\nThe time "
                  "grows with the number of voxels in the search box. A search radius over 4 "
                  "voxels, or a patch radius over 2, takes a much slower method.",
       .parameters = {noiseParameter("strength",
                                     "The root-mean-square difference in value at which two "
                                     "patches count as dissimilar.",
                                     kNlmNoiseSigmas),
                      radiusParameter("search", "The radius of the search box.", 2),
                      radiusParameter("patch", "The radius of the patches that are compared.", 1,
                                      3)},
       .footprint = nlmFootprint,
       .scratchBytes = nlmScratch,
       .run = nonLocalMeans},
  };
}

}  // namespace vxs::steps
