// Segmentation by intensity: threshold, Otsu's method, region growing and seeded competition.

#include <fmt/core.h>

#include "volume/algorithms/classes.hpp"
#include "volume/algorithms/otsu.hpp"
#include "volume/algorithms/shortest_paths.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/ops/label_query.hpp"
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

DisplayHistogram histogramWithin(const Step& step, const State& input,
                                 const ExecutionContext& context) {
  const LabelList within = labelsOf(step, "within");
  const State levels = quantised(context, input, within);
  return {levels.scale, histogramOf(context, imageWithin(context, levels, within))};
}

/// Finds Otsu's thresholds, records them, and returns each class's stored numbers in `sampled`, the
/// image on the labels' grid. The darkest class comes first.
std::vector<StoredRange> otsuClasses(const Step& step, const State& input, State& sampled,
                                     const ExecutionContext& context) {
  const auto [scale, histogram] = histogramWithin(step, input, context);
  const auto classes = static_cast<int>(step.find<double>("classes").value_or(2));
  const std::vector<int> levels = otsuLevels(histogram, classes);
  const LevelRange present = occupiedLevels(histogram);
  std::vector ranges(classes, sampled.valid());
  for (int i = 0; i + 1 < classes; ++i) {
    const bool splits = i < std::ssize(levels);
    const int level = splits ? levels[i] : present.high;
    // Floats are split at the edge between two bins.
    const double chosen = scale.value(level + (sampled.isFloat() && splits ? 0.5 : 0));
    context.choose(classes == 2 ? "threshold" : fmt::format("threshold_{}", i + 1),
                   present.empty() ? NAN : chosen);
    const float firstAbove = sampled.isFloat()
                                 ? (splits ? static_cast<float>(chosen) : HUGE_VALF)
                                 : static_cast<float>((splits ? level : kMaxLevel) + 1);
    ranges[i].high = std::min(ranges[i].high, std::nextafter(firstAbove, -HUGE_VALF));
    ranges[i + 1].low = firstAbove;
    if (input.focus == kScanName && splits) sampled.thresholds.push_back(scale.value(level + 0.5));
  }
  return ranges;
}

State otsu(const Step& step, const State& input, const ExecutionContext& context) {
  State next = onLabelGrid(input, context);
  const std::vector<StoredRange> ranges = otsuClasses(step, input, next, context);
  if (!step.find<double>("classes")) {
    const bool isAbove = step.get<std::string>("side") == "above";
    return withThresholdLabel(step, {std::move(next), ranges.at(isAbove ? 1 : 0)}, context);
  }
  const std::uint64_t first = numberOf(step.get<Level>("label"), next.labelStyles);
  if (first + ranges.size() - 1 > UINT32_MAX)
    rejectStep(step, "the last class's number would be over 4294967295");
  LabelList labels;
  VoxelsPtr classes;
  for (const StoredRange& range : ranges) {
    const LabelQuery number{std::to_string(first + labels.size())};
    labels.push_back(resolveLabels(number, next.labels, next.labelStyles).front());
    const Mask own = maskOf({next, range}, labelsOf(step, "within"), context);
    classes =
        context.make({own.size, Role::Labels}, kernels::AssignLabel{own.view(), {labels.back()}},
                     nullptr, classes.get());
  }
  return withClasses(context, next, ascending(labels), *classes, OldVoxels::Replaced,
                     overwriteOf(step));
}

void checkOtsu(const Step& step) {
  if (step.find<double>("classes") && step.get<std::string>("side") != "above")
    rejectStep(step, "with classes, every side gets a label, so side does not apply");
}

std::size_t otsuScratch(const Step& step, const Grid& grid, const State& /*input*/) {
  return scratch_bytes::histogram() +
         (step.find<double>("classes") ? 2 * scratch_bytes::volume(grid.size) : 0);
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

/// Returns `seeds` with `wall` in the unlabelled voxels that no path may enter: those of `barred`
/// and, unless `within` is empty, those outside it.
VoxelsPtr withWalls(const Voxels& seeds, Level wall, const LabelList& barred,
                    const LabelList& within, const State& input, const ExecutionContext& context) {
  Mask walls = maskOf(context, input, barred);
  if (!within.empty()) {
    Mask outside = maskOf(context, input, within);
    invert(context, outside);
    add(context, walls, outside);
  }
  return context.make(seeds.layout(), kernels::AssignLabel{walls.view(), {wall, false}}, nullptr,
                      &seeds);
}

State growFromSeeds(const Step& step, const State& input, const ExecutionContext& context) {
  const LabelList all = input.labels.all();
  const LabelList locked = intersectionOf(all, lockedLabels(input.labelStyles));
  const LabelList seeds = differenceOf(seedsOf(step, input), locked);
  const LabelList within = ascending(labelsOf(step, "within"));
  const LabelList barred = differenceOf(locked, within);
  const Level wall =
      barred.empty() && within.empty() ? Level{0} : unusedLabel(input.labels, input.labelStyles);
  VoxelsPtr grown = classesOf(context, input, seeds);
  if (wall != 0) grown = withWalls(*grown, wall, barred, within, input, context);
  const State sampled = onLabelGrid(input, context);
  grown = shortestPathLabels(
      context, *sampled.intensities, grown.get(),
      sampled.isFloat() ? floatRangeOf(context, sampled.image()).bulk : ValueRange{}, wall);
  const bool isPlain = seeds == all && within.empty() && input.labels.layers.size() <= 1;
  State next =
      isPlain ? withLayer(input, 0, grown)
              : withGrownClasses(step, input, context, seeds, std::move(grown), OldVoxels::Kept);
  if (seeds.empty())
    next.notices.push_back(fmt::format("{} finds no unlocked label to grow from.", step.quoted()));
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
       .sentence = "Threshold {label}",
       .help = "Thresholding labels the voxels with values from `min` to `max`, inclusive.",
       .keywords = "segment pores porosity voids",
       .shortcut = "Threshold",
       .firstMove = "Threshold by hand",
       .writes = Role::Labels,
       .parameters = {min, max, labelParameter(), withinParameter(), overwriteParameter()},
       .readsImage = true,
       .check = checkRange,
       .footprint = pointwiseAfterReduction,
       .run = threshold},
      {.name = "otsu",
       .title = "Otsu threshold",
       .sentence = "Threshold {label} by Otsu's method",
       .help = "Otsu's method thresholds at the value that best splits the histogram in two, or "
               "into more classes.",
       .keywords = "segment pores porosity voids multi multiotsu phases",
       .firstMove = "Threshold automatically into phases",
       .details =
           "The histogram has a bin for each 16-bit grey level. For integer values, the "
           "threshold is exactly that of\n`skimage.filters.threshold_otsu`. Floats are counted in "
           "32,767 to 65,534 bins, which leave out the range of "
           "[outliers](images.md#outliers).\nThe bins' width is a power of two, and their centres "
           "are its multiples. The threshold is the best edge between two bins.\nWith `classes`, "
           "each class gets a label, numbered from `label` upward with the darkest first. "
           "The thresholds maximise the\nsame variance as those of "
           "`skimage.filters.threshold_multiotsu`, and a voxel at a threshold belongs to the "
           "darker class.",
       .writes = Role::Labels,
       .parameters = {choiceParameter("side", "Which side of the threshold to label.",
                                      {"above", "below"}),
                      numberParameter(ParameterType::Count, "classes",
                                      "Labels each of this many classes, in place of one side.", {},
                                      {2, 4}),
                      labelParameter(), withinParameter(), overwriteParameter()},
       .passes = 2,
       .readsImage = true,
       .check = checkOtsu,
       .footprint = otsuFootprint,
       .scratchBytes = otsuScratch,
       .run = otsu},
      {.name = "grow",
       .title = "Region growing",
       .sentence = "Grow {label} from {seed}",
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
       .sentence = "Grow from seeds",
       .help = "Competitive region growing (GrowCut) spreads labels from their strokes until they "
               "meet at edges.",
       .shortcut = "Seeds",
       .firstMove = "Grow from seeds",
       .editor = Editor::Strokes,
       .details = "A voxel goes to the label with the lowest sum of intensity differences along a "
                  "6-connected path from\nthat label's seeds. A tie goes to the label with the "
                  "lower number. The time grows with the number of bends in the longest such "
                  "path.\nThe result is exactly that of Dijkstra's algorithm. Floats are added in "
                  "fixed point, with 27 bits for the largest value that is no "
                  "[outlier](images.md#outliers).\nA locked label is a wall: it does not compete, "
                  "and no path crosses it. Paths do cross other labels that are no seeds,\n"
                  "and `overwrite` says who gets those voxels. The labels `within` lose theirs "
                  "unless `overwrite` is `share`.",
       .writes = Role::Labels,
       .parameters = {seedsParameter("The labels that compete"), withinParameter(),
                      overwriteParameter("no")},
       .readsImage = true,
       .scratchBytes = scratchSum<scratch_bytes::shortestPathLabels, scratch_bytes::volume,
                                  scratch_bytes::volume>,
       .run = growFromSeeds},
  };
}

}  // namespace vxs::steps
