#include <fmt/core.h>

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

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

void checkCrop(const Step& step) {
  const auto from = step.find<glm::dvec3>("from");
  const auto to = step.find<glm::dvec3>("to");
  if ((from || to) == step.find<Level>("label").has_value())
    rejectStep(step, "give either from and to, or a label");
  if (from && to && glm::any(glm::greaterThan(*from, *to))) rejectStep(step, "from is beyond to");
}

Grid cropGrid(const Step& step, const Grid& grid, const Grid& source) {
  if (step.find<Level>("label")) return grid;
  // Keep the voxels whose centres lie inside the source voxels `from` to `to`, inclusive.
  const glm::dvec3 from = glm::floor(step.find<glm::dvec3>("from").value_or(glm::dvec3(0)) + 0.5);
  const glm::dvec3 to =
      glm::floor(step.find<glm::dvec3>("to").value_or(toVector(source.size)) + 0.5);
  const Grid part = partOf(grid, glm::ceil(indexOf(from - 0.5, source, grid)),
                           glm::ceil(indexOf(to + 0.5, source, grid)) - 1.0);
  if (voxelCount(part.size) == 0) rejectStep(step, "that box holds no voxel of the volume");
  return part;
}

std::size_t cropScratch(const Step& step, const Grid& /*grid*/, const State& /*input*/) {
  return step.find<Level>("label") ? scratch_bytes::labelStatistics() : 0;
}

Grid gridAroundLabel(const Step& step, const LabelSums& sums, const State& state) {
  const Grid& grid = state.grid;
  std::optional<Box> box;
  sums.report(state, [&](const LabelStatistics& statistics) {
    if (statistics.label == step.get<Level>("label")) box = statistics.bounds;
  });
  if (!box) throw Error(fmt::format("{}: the label has no voxels", step.text()));
  const Int3 margin = radiusOf(step, "margin", grid);
  return partOf(grid, toVector(box->origin - margin), toVector(box->end() + margin) - 1.0);
}

State crop(const Step& step, const State& input, const ExecutionContext& context) {
  if (!step.find<Level>("label"))
    return withNearest(input, cropGrid(step, input.grid, input.source->wholeGrid()), context);
  LabelSums sums;
  sums.add(context, input);
  return withNearest(input, gridAroundLabel(step, sums, input), context);
}

void streamCrop(const Step& step, Streamer& streamer) {
  const State& state = streamer.state();
  Grid part = cropGrid(step, state.grid, state.source->wholeGrid());
  if (step.find<Level>("label")) {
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
Grid resampledGrid(const Step& step, const Grid& grid, const Grid& /*source*/) {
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

Interpolation interpolationOf(const Step& step) {
  const auto& method = step.get<std::string>("interpolation");
  using enum Interpolation;
  return method == "nearest" ? Nearest : (method == "cubic" ? Cubic : Linear);
}

std::size_t resampleScratch(const Step& step, const Grid& grid, const State& input) {
  if (interpolationOf(step) == Interpolation::Nearest) return 0;
  return interpolationScratch(grid.size, resampledGrid(step, grid, grid).size, input);
}

State resample(const Step& step, const State& input, const ExecutionContext& context) {
  const Grid grid = resampledGrid(step, context.whole(input.grid), input.source->wholeGrid());
  const Interpolation method = interpolationOf(step);
  if (method == Interpolation::Nearest) return withNearest(input, grid, context);
  return interpolated(input, grid, method, context);
}

void streamResample(const Step& step, Streamer& streamer) {
  const State& state = streamer.state();
  streamResampling(streamer, step, resampledGrid(step, state.grid, state.source->wholeGrid()),
                   interpolationOf(step), std::bind_front(resample, step));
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
  return isCutFrom(grid, context.whole(source.grid))
             ? withNearest(source, grid, context)
             : interpolated(source, grid, Interpolation::Linear, context);
}

State restore(const Step& /*step*/, const State& input, const ExecutionContext& context) {
  Scan unlabelled = *input.source;
  unlabelled.labels = {};
  State originals = sourceState(context.engine, unlabelled);
  if (input.grid != originals.grid) originals = originalsOn(input.grid, originals, context);
  State next = input;
  next.setImage(originals);
  return next;
}

void streamRestore(const Step& step, Streamer& streamer) {
  streamer.runDeferred({false, true});
  Streamer original = streamer.restartedFromSource();
  const Grid& grid = streamer.state().grid;
  if (const Grid& source = original.state().grid; grid != source) {
    const auto method = isCutFrom(grid, source) ? Interpolation::Nearest : Interpolation::Linear;
    streamResampling(original, step, grid, method, std::bind_front(originalsOn, grid));
  }
  streamer.takeValuesOf(original);
}

std::size_t savedLabelsScratch(const Step& /*step*/, const Grid& /*grid*/, const State& input) {
  const auto& saved = input.source->savedLabels.voxels;
  return saved ? scratch_bytes::volume(saved->size()) : 0;
}

State savedLabels(const Step& step, const State& input, const ExecutionContext& context) {
  const SavedLabels& saved = input.source->savedLabels;
  if (!saved.voxels) {
    State next = input;
    next.notices.push_back(
        fmt::format("'{}' changes nothing, as there are no labels from a workspace to bring back.",
                    step.text()));
    return next;
  }
  const auto labels = context.engine.upload(saved.voxels, Role::Labels);
  Grid grid = input.source->wholeGrid();
  grid.origin = grid.position(saved.corner);
  grid.spacing *= saved.pitch;
  return withLabels(input, context.make({input.grid.size, Role::Labels},
                                        kernels::ResampleNearest{mapOnto(grid, input.grid), false},
                                        labels.get()));
}

}  // namespace

std::vector<Operation> gridChanges() {
  return {
      {.name = "crop",
       .title = "Crop",
       .help = "Crops the volume to a box, which keeps its position in patient coordinates.",
       .editor = Editor::CropBox,
       .details = "Give either `from` and `to`, or a `label`. The box is clipped to the volume.",
       .parameters =
           {{.name = "from", .help = "The first voxel to keep.", .type = ParameterType::Point},
            {.name = "to", .help = "The last voxel to keep.", .type = ParameterType::Point},
            {.name = "label",
             .help = "Crops to the bounding box of this label.",
             .type = ParameterType::Label},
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
       .help = "Resamples the volume to a new voxel spacing, and keeps its centre in place.",
       .details =
           "Downsampling by a factor `f` first applies an anti-aliasing Gaussian of `(f - 1) / 2` "
           "voxels, except with\n`nearest`. `cubic` is a B-spline, mirrored at the edges. Labels "
           "are resampled by nearest neighbour. The result matches ITK's resampling filter.",
       .parameters = {{.name = "spacing",
                       .help = "The new spacing: one length, or one per axis.",
                       .type = ParameterType::Sides,
                       .defaultValue = Lengths{{2, LengthUnit::Voxels}}},
                      choiceParameter("interpolation", "How intensities are interpolated.",
                                      {"linear", "cubic", "nearest"})},
       .passes = 6,
       .handlesPadding = true,
       .outputGrid = resampledGrid,
       .mayMakeFloats =
           [](const Step& step) { return interpolationOf(step) == Interpolation::Cubic; },
       .scratchBytes = resampleScratch,
       .run = resample,
       .stream = streamResample},
      {.name = "restore",
       .title = "Restore",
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
       .help = "Restores the labels that were saved in a workspace, including locked ones.",
       .details = "Use this step when the steps of a [workspace](workspaces.md) no longer "
                  "reproduce its labels.\nA GPU holds a copy of the labels while the step runs.",
       .writes = Role::Labels,
       .handlesLocks = true,
       .scratchBytes = savedLabelsScratch,
       .run = savedLabels},
  };
}

}  // namespace vxs::steps
