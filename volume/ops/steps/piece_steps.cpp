// Steps on the connected pieces of a label.

#include <fmt/core.h>

#include <numeric>

#include "volume/core/orientation.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

State fillHoles(const Step& step, const State& input, const Work& work) {
  Mask background = maskOf(step, input, work);
  invert(work, background);
  Mask filled = Pieces(work, background, Connectivity::Faces).onFaces();
  invert(work, filled);
  return withClaimed(input, work, filled, claimOf(step));
}

/// The axis that runs most nearly from foot to head; k if that is unknown.
int uprightAxis(const Grid& grid) {
  return grid.oriented ? static_cast<int>(lettersOf(grid.direction).find_first_of("SI")) : 2;
}

State islands(const Step& step, const State& input, const Work& work) {
  const Pieces pieces(work, maskOf(step, input, work), connectivityOf(step));
  PieceCounts sizes = [&] {
    const auto& border = step.get<std::string>("border");
    if (border == "keep") return pieces.sizes();
    Mask others = pieces.onFaces(border == "drop-sides" ? uprightAxis(input.grid) : -1);
    invert(work, others);
    return pieces.voxelsIn(others);
  }();
  auto least =
      std::max<kernels::Count>(static_cast<kernels::Count>(step.get<double>("min-size")), 1);
  if (const auto keep = step.find<double>("keep"))
    least = std::max(least, sizeOfLargest(work, sizes, static_cast<std::int64_t>(*keep)));
  return withClaimed(input, work, pieces.withAtLeast(sizes, least), {step.get<Level>("label")});
}

/// The numbers of the pieces, the largest first, and equal ones in their own order.
std::vector<std::size_t> largestFirst(const std::vector<kernels::Count>& sizes) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t piece) { return sizes[piece]; });
  return order;
}

State splitPieces(const Step& step, const State& input, const Work& work) {
  const Level own = step.get<Level>("label");
  const Pieces pieces(work, maskOf(step, input, work), connectivityOf(step));
  const Histogram used = labelCounts(work, input);
  LabelList free{own};
  for (int label = 1; label <= kMaxLevel && std::ssize(free) < pieces.count(); ++label) {
    if (used[label] == 0 && label != own && !input.labelStyles.contains(static_cast<Level>(label)))
      free.push_back(static_cast<Level>(label));
  }
  if (pieces.count() > std::ssize(free)) {
    throw Error(
        fmt::format("{}: there are {} pieces, and only {} labels for them.\nDrop small ones with "
                    "islands, or list them all with --components.",
                    step.text(), pieces.count(), free.size()));
  }
  LabelList labels(pieces.count());
  for (auto next = free.begin(); const std::size_t piece : largestFirst(pieces.sizes().read()))
    labels[piece] = *next++;
  const Scratch<Level> table(work.engine, labels);
  return withLabels(input, work.make({input.grid.size, Role::Labels},
                                     {kernels::LabelPieces{pieces.view(), table.address()}},
                                     nullptr, input.labels.get()));
}

/// The voxels of `objects` that lie between two basins at least `depth` finest spacings deep.
Mask dividesIn(const Mask& objects, const Ruler& ruler, double depth, const Work& work) {
  const Int3 size = objects.size;
  const Scratch<kernels::Node> parents = plantForest(work, voxelCount(size));
  Mask outside = selectVoxels(work, size, kernels::HasLabel{});
  remove(work, outside, objects);
  const Field<float> squared = squaredDistances(work, outside, ruler);
  const kernels::Basins basins{squared.view(), {parents.address()}};
  constexpr double kCost = 30 * Work::kVoxelCost;
  work.run({kernels::Climb{basins, ruler.metric}}, size, kCost);
  const auto peaks = Scratch<std::uint32_t>::zeroed(work.engine, voxelCount(size));
  const auto passes = Scratch<kernels::Count>::zeroed(work.engine, voxelCount(size));
  Scratch<std::uint32_t> joined(work.engine, 1);
  do {
    joined.clear();
    work.run({kernels::SurveyBasins{basins, peaks.address(), passes.address()}}, size, kCost);
    work.run({kernels::JoinShallowBasins{basins, peaks.address(), passes.address(),
                                         static_cast<float>(depth), joined.address()}},
             size, Work::kVoxelCost);
  } while (joined.read().front() != 0);
  return selectVoxels(work, size, kernels::IsOnDivide{basins}, {}, kCost);
}

std::size_t separateScratch(const Step& /*step*/, const Grid& grid, const Scan& /*source*/) {
  const Int3 size = grid.size;
  const std::size_t peaksAndPasses =
      voxelCount(size) * (sizeof(std::uint32_t) + sizeof(kernels::Count));
  const std::size_t dividing =
      3 * needs::mask(size) + needs::forest(size) +
      std::max(needs::distances(size), needs::floats(size) + peaksAndPasses);
  return std::max(dividing, 4 * needs::mask(size) + needs::pieces(size));
}

State separate(const Step& step, const State& input, const Work& work) {
  const glm::dvec3 depth = step.get<Length>("depth").inVoxels(input.grid);
  Mask objects = maskOf(step, input, work);
  const Mask gaps =
      dividesIn(objects, Ruler(input.grid.spacing), std::max({depth.x, depth.y, depth.z}), work);
  remove(work, objects, gaps);
  // A gap can cut a few voxels off from both its objects, which would then count as a third.
  constexpr kernels::Count kLargestCrumb = 8;
  const Pieces pieces(work, objects, Connectivity::Faces);
  Mask crumbs = pieces.touching(dilate(work, gaps, Ruler(glm::dvec3(1)), 1));
  remove(work, crumbs, pieces.withAtLeast(pieces.sizes(), kLargestCrumb + 1));
  remove(work, objects, crumbs);
  return withClaimed(input, work, objects, {step.get<Level>("label")});
}

}  // namespace

std::vector<Operation> pieceSteps() {
  const Parameter label = labelParameter("The label to change.");
  return {
      {.name = "fill-holes",
       .title = "Fill holes",
       .help = "Adds to the label all that it encloses.",
       .details = "Reference: `scipy.ndimage.binary_fill_holes`, exactly.",
       .writes = Role::Labels,
       .parameters = {label, overwriteParameter()},
       .passes = 16,
       .scratch = holding<needs::mask, needs::pieces, needs::mask, needs::mask>,
       .run = fillHoles},
      {.name = "islands",
       .title = "Islands",
       .help = "Keeps some of the label's connected pieces.",
       .details = "Pieces are dropped by `border` first. Of equal ones, the first in the file "
                  "wins. Top and bottom are\n"
                  "the patient's, or the ends of k if the orientation is unknown. Reference: "
                  "`scipy.ndimage.label`, exactly.",
       .writes = Role::Labels,
       .parameters = {numberParameter(ParameterType::Count, "keep",
                                      "How many of the largest; by default all.", {}, {1, 1e9}),
                      numberParameter(ParameterType::Count, "min-size",
                                      "The fewest voxels that a piece must have.", 1.0, {0, 1e15}),
                      choiceParameter("border",
                                      "For pieces on the volume's faces. `drop-sides` spares those "
                                      "on only the top or bottom, as lungs are.",
                                      {"keep", "drop", "drop-sides"}),
                      connectivityParameter(), label},
       .passes = 13,
       .scratch = holding<needs::mask, needs::pieces, needs::ranking, needs::mask, needs::mask>,
       .run = islands},
      {.name = "split",
       .title = "Split",
       .help = "The largest piece keeps the label, and the others get free ones, by size.",
       .details = "A label is free if it has no voxels and was not described. Reference: "
                  "`scipy.ndimage.label`, exactly.",
       .writes = Role::Labels,
       .parameters = {connectivityParameter(), label},
       .passes = 13,
       .scratch = holding<needs::mask, needs::pieces, needs::histogram>,
       .run = splitPieces},
      {.name = "separate",
       .title = "Separate",
       .help = "Cuts gaps one voxel wide between touching objects.",
       .details = "A watershed from the maxima of `distance` that stand at least `depth` above "
                  "their saddle. Crumbs of up\n"
                  "to 8 voxels beside a gap go too. The volume may have 2³² - 1 voxels.",
       .writes = Role::Labels,
       .parameters = {sigmaParameter("depth",
                                     "Smaller values cut more. A voxel is the finest spacing."),
                      label},
       .passes = 36,
       .scratch = separateScratch,
       .run = separate},
  };
}

}  // namespace vxs::steps
