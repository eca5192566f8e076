// Voxel classification: a random forest that learns from labelled voxels, or that a file holds.

#include <fmt/format.h>

#include "volume/algorithms/classes.hpp"
#include "volume/algorithms/forest/forest.hpp"
#include "volume/algorithms/sampling.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/step_cache.hpp"
#include "volume/ops/label_query.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

std::shared_ptr<const Classifier> modelOf(const Step& step) {
  return step.find<ClassifierFile>("model").value_or(ClassifierFile{}).classifier;
}

/// The side of a cube with the volume of a voxel.
double meanSpacingOf(const Grid& grid) {
  const glm::dvec3 spacing = grid.measuringSpacing();
  return std::cbrt(spacing.x * spacing.y * spacing.z);
}

/// The widest sigma, in the grid's `lengthUnit`.
double scaleOf(const Step& step, const Grid& grid) {
  if (const auto model = modelOf(step)) {
    if (model->isInMillimetres && !grid.spacingKnown)
      rejectStep(step,
                 "the classifier measures in mm, and the voxel spacing is unknown; give it with "
                 "--spacing");
    return model->scale * (model->isInMillimetres ? 1 : meanSpacingOf(grid));
  }
  const auto& scale = step.get<Length>("scale");
  return scale.inMillimetres().value_or(scale.amount * meanSpacingOf(grid));
}

glm::dvec3 widestSigmaOf(const Step& step, const Grid& grid) {
  constexpr double kWidest = 1024;
  const glm::dvec3 sigma = scaleOf(step, grid) / grid.measuringSpacing();
  const bool isInRange = largestOf(sigma) <= kWidest && largestOf(sigma) >= 0.5;
  if (!isInRange)
    rejectStep(step, fmt::format("at this voxel spacing, the widest features have a sigma of "
                                 "{:.6g} voxels; it must be from 0.5 to {}",
                                 largestOf(sigma), kWidest));
  return sigma;
}

void checkClassify(const Step& step) {
  const std::vector<std::string> images = step.inputs();
  if (images.size() > Classifier::kMaxImages)
    rejectStep(step, fmt::format("a classifier reads at most {} images", Classifier::kMaxImages));
  if (const auto name = step.writtenImage();
      name && (name == kScanName || std::ranges::count(images, *name) > 0))
    rejectStep(step,
               fmt::format("the uncertainty would replace the image {}; give it a name of its own",
                           *name));
  const auto model = modelOf(step);
  if (!model) return;
  if (model->units.size() != images.size())
    rejectStep(step, fmt::format("the classifier learnt from {} image(s), but this step reads {}; "
                                 "with= names all but the first",
                                 model->units.size(), images.size()));
  for (const char* name : {"seeds", "scale"}) {
    if (step.argument(name) != step.parameter(name).defaultValue)
      rejectStep(step, fmt::format("{} is for learning, and the model has already learnt", name));
  }
}

/// The features of the step's images on the labels' grid, and where all those images have values.
struct ClassifierInput {
  ScaleSpace space;
  Mask valid;
};

ClassifierInput classifierInputOf(const Step& step, const State& input,
                                  const ExecutionContext& context) {
  const Grid& grid = input.labelGrid();
  const glm::dvec3 widest = widestSigmaOf(step, grid);
  std::string key = fmt::format("{} {} {}", widest.x, widest.y, widest.z);
  std::vector<Image> images;
  std::vector<Mask> valid;
  for (const std::string& name : step.inputs()) {
    const State sampled = onLabelGrid(input.focusedOn(name), context);
    images.push_back(sampled);
    valid.push_back(maskOf({sampled, sampled.valid()}, {}, context));
    if (valid.size() > 1) intersect(context, valid.front(), valid.back());
    key += cacheKeyOf(input, name);
  }
  auto cache = context.cache == nullptr ? nullptr
                                        : context.cache->entry<ScaleSpace::Tiles>(
                                              step.operation().name, key,
                                              ScaleSpace::cacheBytes(grid.size, images.size()));
  return {{context, std::move(images), widest, std::move(cache)}, valid.front()};
}

void reduceSamples(const Step& step, const State& input, const ExecutionContext& context) {
  auto [space, valid] = classifierInputOf(step, input, context);
  drawSamples(context, space,
              *labelsWithin(context, *classesOf(context, input, seedsOf(step, input)), valid));
}

Footprint classifyFootprint(const Step& step, const Grid& grid) {
  return {.halo = ScaleSpace::haloOf(widestSigmaOf(step, grid)),
          .reduce = modelOf(step) ? nullptr : reduceSamples};
}

/// Returns null if fewer than two labels have samples.
std::shared_ptr<const Classifier> learn(const Step& step, const State& input,
                                        const std::vector<TrainingSample>& samples,
                                        Progress& progress) {
  const LabelList labels = labelsIn(samples);
  if (labels.size() < 2) return nullptr;
  const Grid& grid = input.labelGrid();
  Classifier learnt{scaleOf(step, grid), grid.spacingKnown, {}, {}, trainForest(samples, progress)};
  for (const std::string& name : step.inputs()) learnt.units.push_back(input.imageNamed(name).unit);
  for (LabelStyles styles = input.labelStyles; const Level label : labels)
    learnt.classes.push_back({numberOf(label, styles), styles[label].name, styles[label].colour});
  return std::make_shared<const Classifier>(std::move(learnt));
}

void requireSameUnits(const Step& step, const Classifier& model, const State& input) {
  for (std::size_t i = 0; const std::string& name : step.inputs()) {
    const std::string& learnt = model.units.at(i++);
    if (const std::string& unit = input.imageNamed(name).unit;
        !unit.empty() && !learnt.empty() && unit != learnt)
      rejectStep(step, fmt::format("the classifier learnt from values in {}, and {} is in {}",
                                   learnt, name, unit));
  }
}

/// Returns the label of each class. A label without a name or a colour takes that of its class.
LabelList labelsOfClasses(const Classifier& classifier, State& state) {
  LabelList labels;
  for (const auto& [number, name, colour] : classifier.classes) {
    labels.push_back(
        resolveLabels(LabelQuery{std::to_string(number)}, state.labels, state.labelStyles).front());
    if (name.empty() && !colour) continue;
    LabelStyle& style = state.labelStyles[labels.back()];
    if (style.name.empty()) style.name = name;
    if (!name.empty() && style.name != name)
      state.notices.push_back(
          fmt::format("The classifier's class {} takes the place of label {}, which is named {}.",
                      name, number, style.name));
    if (!style.colour) style.colour = colour;
  }
  return labels;
}

/// The slices in memory whose whole neighbourhood is in memory too.
Slices slicesWithFeatures(const Step& step, const Grid& grid, const ExecutionContext& context) {
  const int halo = classifyFootprint(step, grid).halo.z;
  const int first = context.firstSlice() > 0 ? halo : 0;
  const bool isLast = context.firstSlice() + grid.size.z == context.whole(grid).size.z;
  return {first, grid.size.z - first - (isLast ? 0 : halo)};
}

State withoutClasses(const Step& step, State state, const ExecutionContext& context) {
  const std::string lack = fmt::format(
      "{} has nothing to tell apart: it needs voxels of at least two labels.", step.quoted());
  state.classifier = nullptr;
  // The strokes may lie in another part of a scan of which only a region is open.
  if (!state.source->roi)
    state.lackOfInput = lack;
  else
    state.notices.push_back(lack);
  return withALayer(context, std::move(state));
}

State classify(const Step& step, const State& input, const ExecutionContext& context) {
  const Grid& grid = input.labelGrid();
  ClassifierInput features = classifierInputOf(step, input, context);
  ScaleSpace& space = features.space;
  Mask& domain = features.valid;
  State next = input;
  VoxelsPtr seeds;
  next.classifier = modelOf(step);
  if (next.classifier) {
    requireSameUnits(step, *next.classifier, input);
  } else {
    seeds = classesOf(context, input, seedsOf(step, input));
    next.classifier = context.derived("classifier", [&] {
      return learn(step, input, drawSamples(context, space, *labelsWithin(context, *seeds, domain)),
                   context.progress);
    });
  }
  if (const LabelList within = labelsOf(step, "within"); !within.empty())
    intersect(context, domain, maskOf(context, input, within));
  const std::optional<std::string> uncertaintyName = step.writtenImage();
  Field<float> uncertainty(context.engine, uncertaintyName ? grid.size : Int3{});
  uncertainty.memory.clear();

  if (const auto classifier = next.classifier) {
    const LabelList labels = labelsOfClasses(*classifier, next);
    VoxelsPtr classes =
        predictClasses(context, space,
                       {classifier->trees, labels, domain, seeds.get(),
                        slicesWithFeatures(step, grid, context), uncertainty.view()});
    next = withGrownClasses(step, next, context, ascending(labels), std::move(classes),
                            seeds ? OldVoxels::Kept : OldVoxels::Replaced);
  } else {
    next = withoutClasses(step, std::move(next), context);
  }
  if (uncertaintyName) {
    State made =
        withStored(withQuantity(input.focusedOn(kScanName), step, ""), context, uncertainty, {});
    made.mayHaveNonFinite = true;
    made.isAsLoaded = false;
    next.setImage(*uncertaintyName, made);
  }
  return next;
}

std::size_t classifyScratch(const Step& step, const Grid& grid, const State& input) {
  const Int3 size = grid.size;
  std::size_t floats = step.writtenImage() ? 1 : 0;
  for (const std::string& name : step.inputs()) {
    if (input.otherImages.contains(name) &&
        !coincide(input.imageNamed(name).grid, input.labelGrid()))
      ++floats;
  }
  return ScaleSpace::scratchBytes(size, step.inputs().size(), widestSigmaOf(step, grid)) +
         floats * scratch_bytes::floats(size) + 3 * scratch_bytes::volume(size) +
         step.inputs().size() * scratch_bytes::mask(size) + samplingBytes(size);
}

}  // namespace

std::vector<Operation> classification() {
  return {
      {.name = "classify",
       .title = "Learn from strokes",
       .sentence = "Learn from strokes",
       .help = "A random forest learns from the labelled voxels, and gives every voxel one of "
               "their labels.",
       .keywords =
           "classifier pixel classification machine learning ilastik weka trainable phases organ",
       .shortcut = "Learn",
       .firstMove = "Learn from strokes",
       .editor = Editor::Strokes,
       .details = "The features are each image's smoothed value, gradient magnitude and Hessian "
                  "eigenvalues at six scales, and the\n"
                  "eigenvalues of its structure tensor. The labelled voxels keep their labels. The "
                  "result is the same on every run and on\n"
                  "both engines. [Segmenting](segmenting.md#learning-from-strokes) has the method, "
                  "its limits and the classifier's file.",
       .writes = Role::Labels,
       .parameters = {seedsParameter("The labels to learn"),
                      withinParameter(),
                      {.name = "scale",
                       .help = "The sigma of the widest features. A `vox` here is the side of a "
                               "cube with a voxel's volume.",
                       .defaultValue = Length{16, LengthUnit::Voxels},
                       .sliderEnd = 32,
                       .sliderStep = 1},
                      {.name = "with",
                       .help = "More images to take features from.",
                       .type = ParameterType::Images},
                      {.name = "uncertainty",
                       .help = "Makes an image of this name, from 0 where all trees agree to 1 "
                               "where two labels tie.",
                       .type = ParameterType::NewImage},
                      {.name = "model",
                       .help = "Applies a file that `--classifier` wrote, in place of learning.",
                       .type = ParameterType::Classifier},
                      overwriteParameter("no")},
       .passes = 8,
       .readsImage = true,
       .check = checkClassify,
       .footprint = classifyFootprint,
       .scratchBytes = classifyScratch,
       .run = classify},
  };
}

}  // namespace vxs::steps
