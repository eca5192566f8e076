// Segmentation by intensity: threshold, Otsu's method, region growing and seeded competition.

#include <fmt/core.h>

#include "volume/algorithms/shortest_paths.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/compute/kernels/layers.hpp"
#include "volume/ops/steps/common.hpp"
#include "volume/streaming/streamed_components.hpp"

namespace vxs::steps {
namespace {

State withThresholdLabel(const Step& step, const Selection& selection,
                         const ExecutionContext& context) {
  const State& input = selection.state;
  const LabelList within = labelsOf(step, "within");
  const Level label = step.get<Level>("label");
  const Overwrite overwrite = overwriteOf(step);
  if (!isPlainWrite(input, label, overwrite))
    return withAssignedLabel(step, input, context, maskOf(selection, within, context));
  MaskedImage image = input.image();
  image.labels = input.labels.only();
  image.within = within;
  return withLayer(
      input, 0,
      vxs::threshold(context, image, selection.range, {label, overwrite != Overwrite::No}),
      {label});
}

State threshold(const Step& step, const State& input, const ExecutionContext& context) {
  State next = withThresholdLabel(step, selectionOf(step, input, context), context);
  for (const char* end : {"min", "max"}) {
    if (const auto value = step.find<Intensity>(end);
        value && !value->percent && input.focus == kScanName)
      next.thresholds.push_back(value->amount);
  }
  return next;
}

/// Otsu's method: returns the last grey level of the darker class, the first level that maximises
/// the between-class variance. Returns `kMaxLevel` if fewer than two levels are present.
int otsuLevel(const Histogram& histogram) {
  const LevelRange present = occupiedLevels(histogram);
  long double count = 0;
  long double sum = 0;
  for (int level = present.low; level <= present.high; ++level) {
    count += histogram[level];
    sum += histogram[level] * level;
  }
  int best = kMaxLevel;
  long double bestVariance = 0;
  long double below = 0;
  long double sumBelow = 0;
  for (int level = present.low; level < present.high; ++level) {
    below += histogram[level];
    sumBelow += histogram[level] * level;
    if (histogram[level] == 0 || below == count) continue;
    const long double gap = sumBelow / below - (sum - sumBelow) / (count - below);
    if (const long double variance = below * (count - below) * gap * gap; variance > bestVariance)
      std::tie(best, bestVariance) = std::pair(level, variance);
  }
  return best;
}

DisplayHistogram histogramWithin(const Step& step, const State& input,
                                 const ExecutionContext& context) {
  const LabelList within = labelsOf(step, "within");
  const State levels = quantised(context, input, within);
  return {levels.scale, histogramOf(context, imageWithin(context, levels, within))};
}

State otsu(const Step& step, const State& input, const ExecutionContext& context) {
  const auto [scale, histogram] = histogramWithin(step, input, context);
  const int level = otsuLevel(histogram);
  const LevelRange present = occupiedLevels(histogram);
  const bool splits = level < present.high;
  State sampled = onLabelGrid(input, context);
  // Floats are split at the edge between two bins.
  const double chosen =
      scale.value(std::min(level, present.high) + (sampled.isFloat() && splits ? 0.5 : 0));
  context.choose("threshold", present.empty() ? NAN : chosen);
  const float firstAbove = !sampled.isFloat() ? static_cast<float>(level + 1)
                                              : (splits ? static_cast<float>(chosen) : HUGE_VALF);
  StoredRange range = sampled.valid();
  if (step.get<std::string>("side") == "above") {
    range.low = firstAbove;
  } else {
    range.high = std::min(range.high, std::nextafter(firstAbove, -HUGE_VALF));
  }
  if (input.focus == kScanName) sampled.thresholds.push_back(scale.value(level + 0.5));
  return withThresholdLabel(step, {std::move(sampled), range}, context);
}

Footprint otsuFootprint(const Step& /*step*/, const Grid& /*grid*/) {
  return {.reduce = histogramWithin, .reduceFloats = reduceFloatRange};
}

Mask inRangeOf(const Step& step, const State& input, const ExecutionContext& context) {
  return maskOf(selectionOf(step, input.focusedOn(step.input()), context), labelsOf(step, "within"),
                context);
}

/// Returns a mask of the seed voxel alone, or nullopt if the seed lies in another slab.
std::optional<Mask> seedOf(const Step& step, const State& input, const ExecutionContext& context) {
  const Grid& grid = input.labelGrid();
  const Int3 seed = step.seed("seed", context.whole(grid), input.source->wholeGrid()) -
                    Int3{0, 0, context.firstSlice()};
  if (!isInside(seed, grid.size)) return std::nullopt;
  return maskOfVoxel(context, grid.size, seed);
}

std::string findsNothing(const Step& step) {
  return fmt::format("'{}' finds nothing, as its seed is not in range.", step.text());
}

State regionGrowing(const Step& step, const State& input, const ExecutionContext& context) {
  const ConnectedComponents components(context, inRangeOf(step, input, context),
                                       connectivityOf(step));
  State next = withAssignedLabel(step, input, context,
                                 components.touching(seedOf(step, input, context).value()));
  const Int3 seed = step.seed("seed", input.labelGrid(), input.source->wholeGrid());
  if (!components.holds(seed)) next.notices.push_back(findsNothing(step));
  return next;
}

void streamRegionGrowing(const Step& step, Streamer& streamer) {
  bool found = false;
  streamComponents(
      streamer,
      {.select = std::bind_front(inRangeOf, step),
       .connectivity = connectivityOf(step),
       .readsValues = true,
       .mark = std::bind_front(seedOf, step),
       .count = [&](const GlobalComponent& component) { found = found || component.isMarked; },
       .decision = [](const GlobalComponent& component) { return component.isMarked; },
       .apply =
           [&](const State& slab, const ExecutionContext& context,
               const ConnectedComponents& components, const auto& decisions) {
             return withAssignedLabel(step, slab, context,
                                      components.withAtLeast({context.engine, decisions}, 1));
           }});
  if (!found) streamer.addNotice(findsNothing(step));
}

Footprint regionGrowingFootprint(const Step& step, const Grid& grid) {
  return {.reduce = pointwiseAfterReduction(step, grid).reduce, .global = true};
}

State growFromSeeds(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  const LabelList all = input.labels.all();
  const State sampled = onLabelGrid(input, context);
  const VoxelsPtr grown = shortestPathLabels(
      context, *sampled.intensities, flattened(context, input, all).get(),
      sampled.isFloat() ? floatRangeOf(context, sampled.image()).bulk : ValueRange{});
  if (isPlainWrite(input, 0, Overwrite::Yes)) return withLayer(input, 0, grown);
  State next = withALayer(context, input);
  for (Layer& layer : next.labels.layers) {
    const LabelSet growing(
        context.engine, unionOf(differenceOf(layer.labels, lockedLabels(input.labelStyles)), {0}));
    layer.voxels = context.make(grown->layout(), kernels::FillUnlabelled{growing.filter()},
                                grown.get(), layer.voxels.get());
  }
  return next;
}

}  // namespace

std::vector<Operation> selections() {
  const Parameter min = intensityParameter(
      "min", "The lowest value, or a percentage of the maximum such as 40%.", true);
  const Parameter max =
      intensityParameter("max", "The highest value, or a percentage of the maximum.");
  return {
      {.name = "threshold",
       .title = "Threshold",
       .help = "Thresholding labels the voxels with values from `min` to `max`, inclusive.",
       .keywords = "segment pores porosity voids",
       .writes = Role::Labels,
       .parameters = {min, max, labelParameter(), withinParameter(), overwriteParameter()},
       .readsImage = true,
       .check = checkRange,
       .footprint = pointwiseAfterReduction,
       .run = threshold},
      {.name = "otsu",
       .title = "Otsu threshold",
       .help = "Otsu's method thresholds at the value that best splits the histogram in two.",
       .keywords = "segment pores porosity voids",
       .details =
           "The histogram has a bin for each 16-bit grey level. For integer values, the "
           "threshold is exactly that of\n`skimage.filters.threshold_otsu`. Floats are counted in "
           "32,767 to 65,534 bins, which leave out the range of "
           "[outliers](images.md#outliers).\nThe bins' width is a power of two, and their centres "
           "are its multiples. The threshold is the best edge between two bins.",
       .writes = Role::Labels,
       .parameters = {choiceParameter("side", "Which side of the threshold to label.",
                                      {"above", "below"}),
                      labelParameter(), withinParameter(), overwriteParameter()},
       .passes = 2,
       .readsImage = true,
       .footprint = otsuFootprint,
       .scratchBytes = scratchSum<scratch_bytes::histogram>,
       .run = otsu},
      {.name = "grow",
       .title = "Region growing",
       .help = "Region growing labels the voxels that are connected to the seed and lie between "
               "`min` and `max`.",
       .keywords = "flood fill wand",
       .editor = Editor::SeedClick,
       .details = "The components are exactly those of `scipy.ndimage.label`.",
       .writes = Role::Labels,
       .parameters = {{.name = "seed",
                       .help = "The voxel from which the region grows.",
                       .type = ParameterType::Seed,
                       .required = true},
                      min,
                      max,
                      connectivityParameter(),
                      labelParameter(),
                      withinParameter(),
                      overwriteParameter()},
       .example = "seed=2,2,2 min=0",
       .passes = 14,
       .readsImage = true,
       .check = checkRange,
       .footprint = regionGrowingFootprint,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::touching, scratch_bytes::mask,
                                  scratch_bytes::mask>,
       .run = regionGrowing,
       .stream = streamRegionGrowing},
      {.name = "grow-from-seeds",
       .title = "Grow from seeds",
       .help = "Competitive region growing (GrowCut) extends all labels into unlabelled voxels.",
       .details = "A voxel goes to the label with the lowest sum of intensity differences along a "
                  "6-connected path from\nthat label's seeds. A tie goes to the label with the "
                  "lower number. The time grows with the number of bends in the longest such "
                  "path.\nThe result is exactly that of Dijkstra's algorithm. Floats are added in "
                  "fixed point, with 27 bits for the largest value that is no "
                  "[outlier](images.md#outliers).",
       .writes = Role::Labels,
       .readsImage = true,
       .scratchBytes = scratchSum<scratch_bytes::shortestPathLabels, scratch_bytes::volume>,
       .run = growFromSeeds},
  };
}

}  // namespace vxs::steps
