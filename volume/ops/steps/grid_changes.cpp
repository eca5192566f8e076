#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "volume/analysis/label_statistics.hpp"
#include "volume/compute/kernels/resampling.hpp"
#include "volume/ops/steps/common.hpp"
#include "volume/ops/steps/resampling.hpp"

namespace vxs::steps {
namespace {

/// Returns the subgrid from `first` to `last`, inclusive; it is empty if that box misses `grid`.
Grid partOf(Grid grid, glm::dvec3 first, glm::dvec3 last) {
  first = glm::clamp(first, glm::dvec3(0), toVector(grid.size));
  last = glm::clamp(last, first - 1.0, toVector(grid.size) - 1.0);
  grid.origin = grid.position(first);
  grid.size = toInt3(last - first + 1.0);
  return grid;
}

bool cropsToLabels(const Step& step) {
  return !std::holds_alternative<std::monostate>(step.argument("label"));
}

void checkCrop(const Step& step) {
  const auto from = step.find<glm::dvec3>("from");
  const auto to = step.find<glm::dvec3>("to");
  if ((from || to) == cropsToLabels(step)) rejectStep(step, "give either from and to, or a label");
  if (from && to && glm::any(glm::greaterThan(*from, *to))) rejectStep(step, "from is beyond to");
}

Grid cropGrid(const Step& step, const State& input) {
  const Grid& grid = input.grid;
  const Grid source = (input.focus == kScanName ? input.source : input.origin)->wholeGrid();
  if (cropsToLabels(step)) return grid;
  // Keep the voxels whose centres lie inside the source voxels `from` to `to`, inclusive.
  const glm::dvec3 from = glm::floor(step.find<glm::dvec3>("from").value_or(glm::dvec3(0)) + 0.5);
  const glm::dvec3 to =
      glm::floor(step.find<glm::dvec3>("to").value_or(toVector(source.size)) + 0.5);
  const glm::dvec3 first = glm::ceil(indexOf(from - 0.5, source, grid));
  const glm::dvec3 end = glm::ceil(indexOf(to + 0.5, source, grid));
  const Grid part = partOf(grid, glm::min(first, end), glm::max(first, end) - 1.0);
  if (voxelCount(part.size) == 0) rejectStep(step, "that box holds no voxel of the volume");
  return part;
}

std::size_t cropScratch(const Step& step, const Grid& /*grid*/, const State& /*input*/) {
  return cropsToLabels(step) ? scratch_bytes::labelStatistics() : 0;
}

Grid gridAroundLabel(const Step& step, const LabelSums& sums, const State& state) {
  const LabelList labels = ascending(labelsOf(step, "label"));
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  sums.report(state, [&](const LabelStatistics& statistics) {
    if (!std::ranges::binary_search(labels, statistics.label)) return;
    for (int i = 0; i < 8; ++i) {
      const glm::dvec3 corner =
          toVector(statistics.bounds.origin) - 0.5 +
          toVector(statistics.bounds.size) * toVector({i % 2, i / 2 % 2, i / 4});
      const glm::dvec3 index = indexOf(corner, state.labelGrid(), state.grid);
      low = glm::min(low, index);
      high = glm::max(high, index);
    }
  });
  if (low.x > high.x) throw Error(fmt::format("{}: the label has no voxels", step.text()));
  const glm::dvec3 margin = toVector(radiusOf(step, "margin", state.grid));
  constexpr double kJustUnderHalf = 0.499;
  const Grid part = partOf(state.grid, glm::ceil(low - kJustUnderHalf) - margin,
                           glm::floor(high + kJustUnderHalf) + margin);
  if (voxelCount(part.size) == 0)
    throw Error(fmt::format("{}: the label lies outside the image", step.text()));
  return part;
}

State crop(const Step& step, const State& input, const ExecutionContext& context) {
  if (!cropsToLabels(step)) return withNearest(input, cropGrid(step, input), context);
  LabelSums sums;
  sums.add(context, input.focusedOn(kScanName));
  return withNearest(input, gridAroundLabel(step, sums, input), context);
}

void streamCrop(const Step& step, Streamer& streamer) {
  const State& state = streamer.state();
  Grid part = cropGrid(step, state);
  if (cropsToLabels(step)) {
    LabelSums sums;
    streamer.run({.purpose = fmt::format("the bounding box for {}", step.quoted()),
                  .visit = [&](const State& slab, const ExecutionContext& context) {
                    sums.add(context, slab);
                    return slab;
                  }});
    streamer.shared().gridIsUpperBound = streamer.shared().isDryRun;
    if (!streamer.shared().isDryRun) part = gridAroundLabel(step, sums, state);
  }
  streamResampling(streamer, step, part, Interpolation::Nearest,
                   [&](const State& slab, const ExecutionContext& context) {
                     return withNearest(slab, part, context);
                   });
}

/// The resampled grid has the same centre, and the whole number of voxels nearest the old extent.
Grid respacedGrid(const Step& step, const Grid& grid) {
  const glm::dvec3 ratio = inVoxels(step.get<Lengths>("spacing"), grid);
  const glm::dvec3 size = glm::max(glm::floor(toVector(grid.size) / ratio + 0.5 + 1e-6), 1.0);
  if (!glm::all(glm::lessThanEqual(size, glm::dvec3(kMaxSide))))
    rejectStep(step, fmt::format("that is finer than {} voxels a side", kMaxSide));
  if (glm::any(glm::greaterThan(ratio, glm::dvec3(2048))))
    rejectStep(step, "that is over 2048 times as coarse");
  Grid next = grid;
  next.size = toInt3(size);
  next.spacing = grid.spacing * ratio;
  next.origin += grid.centre() - next.centre();
  return next;
}

Grid resampledGrid(const Step& step, const State& input) {
  const auto like = step.find<std::string>("like");
  return like ? input.imageNamed(*like).grid : respacedGrid(step, input.grid);
}

void checkResample(const Step& step) {
  if (step.find<std::string>("like") &&
      step.argument("spacing") != step.parameter("spacing").defaultValue)
    rejectStep(step, "give either a spacing, or an image to be like");
}

std::size_t resampleScratch(const Step& step, const Grid& grid, const State& input) {
  if (step.find<std::string>("like"))
    return interpolationScratch(grid.size, {}, input) +
           2 * scratch_bytes::floats(resampledGrid(step, input).size);
  if (interpolationOf(step) == Interpolation::Nearest) return 0;
  return interpolationScratch(grid.size, respacedGrid(step, grid).size, input);
}

State resample(const Step& step, const State& input, const ExecutionContext& context) {
  const Interpolation method = interpolationOf(step);
  if (step.find<std::string>("like"))
    return sampledLike(input, resampledGrid(step, input), method, context);
  const Grid grid = respacedGrid(step, context.whole(input.grid));
  if (method == Interpolation::Nearest) return withNearest(input, grid, context);
  return interpolated(input, grid, method, context);
}

void streamResample(const Step& step, Streamer& streamer) {
  const State& state = streamer.state();
  streamResampling(streamer, step, respacedGrid(step, state.grid), interpolationOf(step),
                   std::bind_front(resample, step));
}

/// Whether `part` has the spacing of `whole` and is offset from it by whole voxels.
bool isCutFrom(const Grid& part, const Grid& whole) {
  const glm::dvec3 corner = indexOf(glm::dvec3(0), part, whole);
  return part.spacing == whole.spacing && corner == glm::round(corner);
}

std::size_t restoreScratch(const Step& /*step*/, const Grid& grid, const State& input) {
  const Image loaded = outlineOf(input.origin);
  if (grid == loaded.grid) return 0;
  const Int3 size = loaded.grid.size;
  return voxelCount(size) * bytesOf(loaded.type) +
         (isCutFrom(grid, loaded.grid) ? 0 : interpolationScratch(size, grid.size, loaded));
}

/// Brings the intensities of `source`, which has no labels, onto the grid of later steps.
State originalsOn(const Grid& grid, const State& source, const ExecutionContext& context) {
  if (grid.direction != source.grid.direction)
    return sampledLike(source, grid, Interpolation::Linear, context);
  return isCutFrom(grid, context.whole(source.grid))
             ? withNearest(source, grid, context)
             : interpolated(source, grid, Interpolation::Linear, context);
}

State restore(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  Scan unlabelled = *input.origin;
  unlabelled.labels = {};
  unlabelled.images = {};
  State originals = sourceState(context.engine, unlabelled);
  if (input.grid != originals.grid) originals = originalsOn(input.grid, originals, context);
  State next = input;
  next.setImage(originals);
  return next;
}

void streamRestore(const Step& step, Streamer& streamer) {
  streamer.runDeferred(
      {streamer.outline().otherImages.size() + (step.output() != kScanName ? 1 : 0) > 0, true});
  Streamer original = streamer.restartedFromSource();
  const Grid& grid = streamer.state().grid;
  if (const Grid& source = original.state().grid; grid != source) {
    const auto method = isCutFrom(grid, source) ? Interpolation::Nearest : Interpolation::Linear;
    streamResampling(original, step, grid, method, std::bind_front(originalsOn, grid));
  }
  streamer.takeValuesOf(original, step.output());
}

std::size_t savedLabelsScratch(const Step& /*step*/, const Grid& /*grid*/, const State& input) {
  const std::vector<HostLayer>& saved = input.source->savedLabels.layers;
  return saved.empty() ? 0 : scratch_bytes::volume(saved.front().voxels->size());
}

State savedLabels(const Step& step, const State& input, const ExecutionContext& context) {
  const SavedLabels& saved = input.source->savedLabels;
  if (saved.layers.empty()) {
    State next = input;
    next.notices.push_back(
        fmt::format("'{}' changes nothing, as there are no labels from a workspace to bring back.",
                    step.text()));
    return next;
  }
  Grid grid = input.source->wholeGrid();
  grid.origin = grid.position(saved.corner);
  grid.spacing *= saved.pitch;
  State next = input;
  next.labels = {};
  for (const auto& [voxels, labels] : saved.layers) {
    const VoxelsPtr uploaded = context.engine.upload(voxels, Role::Labels);
    next.labels.layers.push_back(
        {context.make({input.grid.size, Role::Labels},
                      kernels::ResampleNearest{mapOnto(grid, input.grid), false}, uploaded.get()),
         labels});
  }
  return next;
}

}  // namespace

std::vector<Operation> gridChanges() {
  return {
      {.name = "crop",
       .title = "Crop",
       .sentence = "Crop",
       .help = "Crops the volume to a box, which keeps its position in patient coordinates.",
       .firstMove = "Crop",
       .editor = Editor::CropBox,
       .details = "Give either `from` and `to`, or a `label`. The box is clipped to the volume.",
       .parameters =
           {{.name = "from", .help = "The first voxel to keep.", .type = ParameterType::Point},
            {.name = "to", .help = "The last voxel to keep.", .type = ParameterType::Point},
            {.name = "label",
             .help = "Crops to the bounding box of these labels.",
             .type = ParameterType::Labels},
            radiusParameter("margin", "The margin around the label, in whole voxels.", 0, 30)},
       .example = "from=0,0,0 to=99,99,49",
       .passes = 2,
       .handlesPadding = true,
       .check = checkCrop,
       .outputGrid = cropGrid,
       .scratchBytes = cropScratch,
       .run = crop,
       .stream = streamCrop},
      {.name = "resample",
       .title = "Resample",
       .sentence = "Resample",
       .help = "Resamples the volume to a new voxel spacing, and keeps its centre in place.",
       .details =
           "Downsampling by a factor `f` first applies an anti-aliasing Gaussian of `(f - 1) / 2` "
           "voxels, except with\n`nearest`. `cubic` is a B-spline, mirrored at the edges. Labels "
           "are resampled by nearest neighbour. The result matches ITK's resampling filter.\nWith "
           "`like` there is no anti-aliasing, and the result is floats, which are missing where "
           "the image has no value.",
       .parameters = {{.name = "spacing",
                       .help = "The new spacing: one length, or one per axis.",
                       .type = ParameterType::Sides,
                       .defaultValue = Lengths{{2, LengthUnit::Voxels}}},
                      interpolationParameter(),
                      {.name = "like",
                       .help = "An image whose grid to take, in place of a spacing.",
                       .type = ParameterType::Image}},
       .passes = 6,
       .handlesPadding = true,
       .check = checkResample,
       .outputGrid = resampledGrid,
       .mayMakeFloats =
           [](const Step& step) {
             return interpolationOf(step) == Interpolation::Cubic || step.find<std::string>("like");
           },
       .scratchBytes = resampleScratch,
       .run = resample,
       .stream = streamResample},
      {.name = "restore",
       .title = "Restore",
       .sentence = "Restore the original values",
       .help = "Restores the source's original intensities, and keeps the grid and the labels.",
       .details =
           "Use this step to segment on smoothed values and measure on the original ones. After "
           "`resample`, the original\nvalues are resampled linearly. After a crop or a resampling, "
           "the step needs up to 10 bytes of temporary memory for each\nvoxel of the source.",
       .handlesPadding = true,
       .scratchBytes = restoreScratch,
       .run = restore,
       .stream = streamRestore},
      {.name = "saved-labels",
       .title = "Saved labels",
       .sentence = "Take the saved labels",
       .help = "Restores the labels that were saved in a workspace, including locked ones.",
       .details = "Use this step when the steps of a [workspace](workspaces.md) no longer "
                  "reproduce its labels.\nA GPU holds a copy of the labels while the step runs.",
       .writes = Role::Labels,
       .scratchBytes = savedLabelsScratch,
       .run = savedLabels},
  };
}

}  // namespace vxs::steps
