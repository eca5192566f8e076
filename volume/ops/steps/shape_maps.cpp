// Shape maps: Euclidean distance transform, local thickness and Frangi vesselness.

#include <glm/exponential.hpp>
#include <glm/geometric.hpp>

#include "volume/algorithms/local_thickness.hpp"
#include "volume/algorithms/padding.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/vesselness.hpp"
#include "volume/ops/steps/common.hpp"
#include "volume/streaming/streamed_distance_transform.hpp"

namespace vxs::steps {
namespace {

Mask outsideOf(const Step& step, const State& input, const ExecutionContext& context) {
  Mask outside = maskOf(step, input, context);
  invert(context, outside);
  return outside;
}

/// Turns a squared distance, in units of the finest spacing, into `factor` times that length. An
/// infinite distance becomes the length of the volume's diagonal.
kernels::FieldFormula lengthsOn(const Grid& grid, double factor = 1) {
  const glm::dvec3 spacing = grid.measuringSpacing();
  return {.factor = static_cast<float>(factor * smallestOf(spacing)),
          .takeRoot = true,
          .ceiling = static_cast<float>(factor * glm::length(toVector(grid.size) * spacing))};
}

State withLengths(const Step& step, const State& input, const ExecutionContext& context) {
  State next = withQuantity(input.focusedOn(kScanName), step, input.labelGrid().lengthUnit());
  noteIfAbsent(step, input, context, next);
  return next;
}

State distanceTransform(const Step& step, const State& input, const ExecutionContext& context) {
  const Field<float> squared =
      squaredDistances(context, outsideOf(step, input, context),
                       DistanceScale(input.labelGrid().measuringSpacing()));
  return withStored(withLengths(step, input, context), context, squared,
                    lengthsOn(input.labelGrid()));
}

void streamDistance(const Step& step, Streamer& streamer) {
  streamDistances(
      streamer,
      [&](const State& slab, const ExecutionContext& context) {
        return std::pair(withLengths(step, slab, context), outsideOf(step, slab, context));
      },
      lengthsOn(streamer.state().grid), step.output());
}

State localThickness(const Step& step, const State& input, const ExecutionContext& context) {
  const Field<float> squared =
      squaredRadiiOfLargestSpheres(context, outsideOf(step, input, context),
                                   DistanceScale(input.labelGrid().measuringSpacing()));
  return withStored(withLengths(step, input, context), context, squared,
                    lengthsOn(input.labelGrid(), 2));
}

/// Returns the sigmas of the scales in voxels, spaced geometrically from `from` to `to`.
std::vector<glm::dvec3> sigmasOf(const Step& step, const Grid& grid) {
  const glm::dvec3 first = step.get<Length>("from").inVoxels(grid);
  const glm::dvec3 last = step.get<Length>("to").inVoxels(grid);
  if (first.x <= 0 || last.x < first.x)
    rejectStep(step, "from must be above 0, and no greater than to");
  std::vector<glm::dvec3> sigmas;
  const int count = step.count("scales");
  sigmas.reserve(count);
  for (int i = 0; i < count; ++i)
    sigmas.push_back(first * glm::pow(last / first, glm::dvec3(i / std::max(count - 1.0, 1.0))));
  return sigmas;
}

constexpr double kHessianCost = 10 * ExecutionContext::kVoxelCost;

/// Calls `visit(smoothed, sigma)` for each scale of a vesselness step.
template <typename Visit>
void forEachScale(const Step& step, const State& input, const ExecutionContext& context,
                  const Visit& visit) {
  Field<float> spare(context.engine, input.grid.size);
  for (const glm::dvec3& sigma : sigmasOf(step, input.grid)) {
    Field<float> smoothed =
        loadField(context, *input.intensities, input.scale.level(input.bounds.middle()));
    correlate(context, smoothed, spare,
              gaussianKernel(sigma, toInt3(kTruncationSigmas * sigma + 0.5 + 1e-6)));
    visit(smoothed.view(), toTriple<float>(sigma));
  }
}

Int3 vesselnessHalo(const Step& step, const Grid& grid) {
  return radiusOf(step, "to", grid, kTruncationSigmas) + Int3{1, 1, 1};
}

/// The largest squared Frobenius norm of the Hessian, over all voxels and scales.
float maxSquaredHessianNorm(const Step& step, const State& input, const ExecutionContext& context) {
  const Reductions::Numbers bits = context.reduction("norm", Reductions::max, [&] {
    const auto norm = Scratch<std::uint32_t>::zeroed(context.engine, 1);
    const State filled = withoutPadding(input, vesselnessHalo(step, input.grid), context);
    forEachScale(step, filled, context, [&](const auto& smoothed, const auto& sigma) {
      context.runReduction(
          kernels::ReduceMaxHessianNorm{smoothed, sigma, norm.address(), input.valid()},
          input.grid.size, kHessianCost,
          {input.mayHaveMissing() ? input.intensities.get() : nullptr});
    });
    return Reductions::Numbers{norm.read().front()};
  });
  return kernels::floatOf(static_cast<std::uint32_t>(bits.front()));
}

Footprint vesselnessFootprint(const Step& step, const Grid& grid) {
  sigmasOf(step, grid);
  radiusOf(step, "from", grid, kTruncationSigmas);
  Footprint footprint = pointwiseAfterReduction(step, grid);
  footprint.halo = vesselnessHalo(step, grid);
  if (!step.find<Intensity>("contrast")) footprint.reduce = maxSquaredHessianNorm;
  return footprint;
}

State vesselness(const Step& step, const State& input, const ExecutionContext& context) {
  const Int3 size = input.grid.size;
  const auto given = valueOf(step, "contrast", input, context);
  context.progress.restart((given ? 5 : 10) * step.count("scales"));
  double squaredContrast = std::pow(given.value_or(0) / input.scale.step, 2);
  if (!given) {
    squaredContrast = maxSquaredHessianNorm(step, input, context) / 4;
    context.choose("contrast", std::sqrt(squaredContrast) * input.scale.step);
  }
  Field<float> best(context.engine, size);
  best.memory.clear();
  // The contrast has a floor, as a response far below one grey level can only be rounding error.
  forEachScale(step, input, context, [&](const auto& smoothed, const auto& sigma) {
    context.run(
        kernels::FrangiVesselness{smoothed, best.view(), sigma,
                                  static_cast<float>(std::max(std::sqrt(squaredContrast),
                                                              input.isFloat() ? 1e-30 : 0.1))},
        size, kHessianCost);
  });
  return withStored(withQuantity(input, step, ""), context, best, {});
}

}  // namespace

std::vector<Operation> shapeMaps() {
  Parameter contrast =
      intensityParameter("contrast",
                         "Frangi's c: tubes of lower contrast get a lower rating. `auto` is half "
                         "the greatest Hessian norm S at any scale.");
  contrast.mayBeAuto = true;
  contrast.limits = {0, HUGE_VAL};
  return {
      {.name = "vesselness",
       .title = "Vesselness",
       .sentence = "Enhance vessels of {from} to {to}",
       .help = "Frangi's vesselness filter rates each voxel from 0 to 1 as a bright tube.",
       .details =
           "Following Frangi and others, the result is the maximum over the scales of\n`(1 - "
           "exp(-2 b²/c²)) exp(-2 a²/|b c|) (1 - exp(-S² / 2 contrast²))`, or 0 unless `b` and `c` "
           "are negative.\n`|a| ≤ |b| ≤ |c|` are the eigenvalues of sigma² times the Hessian, by "
           "central differences of the\nGaussian, and `S² = a² + b² + c²`.",
       .parameters = {sigmaParameter("from",
                                     "The smallest sigma, about the radius of the thinnest tubes."),
                      sigmaParameter("to", "The largest sigma.", 3),
                      numberParameter(ParameterType::Count, "scales",
                                      "The number of sigmas, which are spaced geometrically.", 3.0,
                                      {1, 32}),
                      contrast},
       .makesQuantity = true,
       .footprint = vesselnessFootprint,
       .mayMakeFloats = always,
       .scratchBytes = scratchSum<scratch_bytes::correlation, scratch_bytes::floats>,
       .run = vesselness},
      {.name = "distance",
       .title = "Distance transform",
       .sentence = "Map the distance inside {label}",
       .help = "The Euclidean distance transform gives each voxel of a label its distance to the "
               "nearest voxel outside.",
       .details = "Distances are in mm, or in `vox` if the spacing is unknown.\nThe volume's edge "
                  "does not count as outside the label. If the label fills the volume, every voxel "
                  "gets the length of the volume's diagonal.\nThe result matches "
                  "`scipy.ndimage.distance_transform_edt`.",
       .parameters = {labelListParameter("The labels, treated as one region.")},
       .passes = 7,
       .makesQuantity = true,
       .handlesPadding = true,
       .mayMakeFloats = always,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::distances>,
       .run = distanceTransform,
       .stream = streamDistance},
      {.name = "thickness",
       .title = "Local thickness",
       .sentence = "Map the thickness of {label}",
       .help = "Local thickness is the diameter of the largest sphere that fits in the label and "
               "contains the voxel.",
       .keywords = "pores size",
       .details =
           "Following Hildebrand and Rüegsegger, each voxel of the label is the centre of a sphere "
           "whose radius is its `distance`.\nA voxel's thickness is the diameter of the largest "
           "such sphere that contains it, and 0 outside the label. The search for\nthat sphere is "
           "exact, and its time per voxel grows more slowly than the thickness. A ball whose "
           "centre lies between voxels comes out up to 1.7 voxels\ntoo thin. A plate of an even "
           "number n of voxels gives n, and one of an odd number gives n + 1, as in "
           "BoneJ.\nThicknesses are in mm, or in `vox` if the spacing is unknown.",
       .parameters = {labelListParameter("The labels, treated as one region.")},
       .passes = 12,
       .makesQuantity = true,
       .handlesPadding = true,
       .mayMakeFloats = always,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::largestSpheres>,
       .run = localThickness},
  };
}

}  // namespace vxs::steps
