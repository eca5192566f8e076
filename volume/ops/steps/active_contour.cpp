// An active contour without edges: the morphological Chan-Vese method.

#include "volume/compute/kernels/active_contour.hpp"

#include <fmt/format.h>

#include "volume/compute/step_cache.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// A contour after some iterations. Its mask is never written again.
struct Contour {
  int iterations = 0;
  std::optional<Mask> inside;
};

class ChanVese {
 public:
  /// Only the voxels of `domain` count in the means, and only they can be inside.
  ChanVese(const ExecutionContext& context, const State& image, Mask domain, int smoothing)
      : context_(context),
        values_{image.intensities.get()},
        levelAt_(kernels::FixedPoint::covering(
            image.isFloat() ? floatRangeOf(context, image.image()).bulk : ValueRange{})),
        domain_(std::move(domain)),
        smoothing_(smoothing),
        sums_(context.engine, kernels::RegionSums::kCopies) {
    sums_.clear();
    all_ = sumsAfter({}, domain_);
  }

  Contour evolve(const Contour& start, int iterations) {
    sums_.clear();
    Mask inside = cropOrPad(context_, start.inside.value(), wholeBox(domain_.size));
    intersect(context_, inside, domain_);
    kernels::RegionSums sums = sumsAfter({}, inside);
    std::array spare{Mask(context_.engine, inside.size), Mask(context_.engine, inside.size)};
    context_.progress.restart((iterations - start.iterations) * (2.0 * smoothing_ + 3));
    for (int iteration = start.iterations; iteration < iterations; ++iteration) {
      attach(inside, spare[0], sums);
      for (int round = 0; round < smoothing_; ++round) {
        // The two operators take turns to go first, which keeps the surface from drifting.
        using enum kernels::FlowByCurvature::Operator;
        const bool isEven = (iteration * smoothing_ + round) % 2 == 0;
        run(kernels::FlowByCurvature{spare[0].view(), spare[1].view(), isEven ? InfSup : SupInf});
        run(kernels::FlowByCurvature{spare[1].view(), spare[0].view(), isEven ? SupInf : InfSup});
      }
      intersect(context_, spare[0], domain_);
      sums = sumsAfter(inside.view(), spare[0]);
      std::swap(inside, spare[0]);
    }
    return {iterations, inside};
  }

 private:
  void run(const KernelCall& kernel) const {
    context_.run(kernel, domain_.words.size, 5 * ExecutionContext::kVoxelCost, values_);
  }

  kernels::RegionSums sumsAfter(const kernels::MaskView& before, const Mask& after) const {
    run(kernels::AccumulateRegionChange{before, after.view(), levelAt_, sums_.address()});
    kernels::RegionSums total;
    for (const kernels::RegionSums& part : sums_.read())
      total = {total.voxels + part.voxels, total.sum + part.sum};
    return total;
  }

  void attach(const Mask& from, const Mask& to, const kernels::RegionSums& inside) const {
    const auto meanOf = [](kernels::Count sum, kernels::Count voxels) {
      return static_cast<double>(static_cast<std::int64_t>(sum)) / static_cast<double>(voxels);
    };
    const double inner = meanOf(inside.sum, inside.voxels);
    const double outer = meanOf(all_.sum - inside.sum, all_.voxels - inside.voxels);
    const double middle = (inner + outer) / 2;
    // Nothing moves if the means are equal, or if a side has no voxels and so no mean.
    const bool differ = inner < outer || inner > outer;
    run(kernels::AttachToMeans{from.view(), to.view(), levelAt_,
                               differ ? static_cast<int>(std::floor(middle)) + 1 : INT32_MAX,
                               differ ? static_cast<int>(std::ceil(middle)) - 1 : INT32_MIN,
                               inner > outer});
  }

  ExecutionContext context_;
  Operands values_;
  kernels::FixedPoint levelAt_;
  Mask domain_;
  int smoothing_;
  Scratch<kernels::RegionSums> sums_;
  kernels::RegionSums all_;
};

/// The contour that the last run of this step reached, so that one more iteration costs only one.
std::shared_ptr<Contour> cachedContour(const Step& step, const State& input,
                                       const ExecutionContext& context) {
  if (context.cache == nullptr) return nullptr;
  std::string key =
      fmt::format("{} {} {}{}", step.count("smoothing"), step.get<Level>("label"),
                  fmt::join(labelsOf(step, "within"), ","), cacheKeyOf(input, input.focus));
  for (const Layer& layer : input.labels.layers)
    key += fmt::format(" {}", layer.voxels->version.number());
  return context.cache->entry<Contour>(step.operation().name, key,
                                       scratch_bytes::mask(input.labelGrid().size));
}

State activeContour(const Step& step, const State& input, const ExecutionContext& context) {
  const int iterations = step.count("iterations");
  const State image = onLabelGrid(input, context);
  const Mask domain = maskOf({image, image.valid()}, labelsOf(step, "within"), context);
  const std::shared_ptr<Contour> cached = cachedContour(step, input, context);
  const bool resumes = cached && cached->inside && cached->iterations <= iterations;
  const Contour contour =
      ChanVese(context, image, domain, step.count("smoothing"))
          .evolve(resumes ? *cached : Contour{0, maskOf(step, input, context)}, iterations);
  if (cached) *cached = contour;
  State next = withAssignedLabel(step, input, context,
                                 cropOrPad(context, contour.inside.value(), wholeBox(domain.size)));
  if (!input.labels.layerOf(step.get<Level>("label")))
    next.notices.push_back(
        fmt::format("{} has no surface to start from, as its label has no voxels.", step.quoted()));
  return next;
}

std::size_t contourScratch(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  return 5 * scratch_bytes::mask(grid.size);
}

}  // namespace

std::vector<Operation> activeContours() {
  return {
      {.name = "active-contour",
       .title = "Active contour",
       .sentence = "Evolve {label} for {iterations} iterations",
       .help = "Moves a label's surface until the values inside and outside are each most alike.",
       .keywords = "snake level set chan vese evolve",
       .editor = Editor::Evolution,
       .details = "This is the morphological Chan-Vese method. Each iteration gives the voxels at "
                  "the surface to the side whose mean is\n"
                  "nearer to their value. The outside is the rest of the volume, so in a CT give "
                  "the body as `within`, or the label grows to the skin.\n"
                  "For integer values, the result is exactly that of "
                  "`skimage.segmentation.morphological_chan_vese`, except that the volume's edge\n"
                  "does not erode the label. Floats are rounded to 27 bits of the largest value "
                  "that is no [outlier](images.md#outliers).",
       .writes = Role::Labels,
       .parameters = {numberParameter(ParameterType::Count, "iterations",
                                      "The number of iterations.", 50.0, {0, 10000}),
                      numberParameter(ParameterType::Count, "smoothing",
                                      "The steps of curvature flow in each iteration.", 1.0,
                                      {0, 10}),
                      labelParameter("The label to start from and to change."), withinParameter(),
                      overwriteParameter()},
       .readsImage = true,
       .scratchBytes = contourScratch,
       .run = activeContour},
  };
}

}  // namespace vxs::steps
