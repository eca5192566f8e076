// Separates touching objects by a watershed of their Euclidean distance transform.

#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// Returns the watershed lines between basins that are at least `depth` finest spacings deep.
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
  const Mask gaps = dividesIn(objects, Ruler(input.grid.spacing), largestOf(depth), work);
  remove(work, objects, gaps);
  // A gap can cut off a tiny fragment, which would count as an object, so those are removed.
  constexpr kernels::Count kLargestCrumb = 8;
  const Pieces pieces(work, objects, Connectivity::Faces);
  Mask crumbs = pieces.touching(dilate(work, gaps, Ruler(glm::dvec3(1)), 1));
  remove(work, crumbs, pieces.withAtLeast(pieces.sizes(), kLargestCrumb + 1));
  remove(work, objects, crumbs);
  return withClaimed(input, work, objects, {step.get<Level>("label")});
}

}  // namespace

std::vector<Operation> watershed() {
  return {
      {.name = "separate",
       .title = "Watershed separation",
       .help = "A watershed separates touching objects with gaps one voxel wide.",
       .details = "The markers are the maxima of `distance` at least `depth` above their saddle. "
                  "Fragments of up\nto 8 voxels beside a gap are removed. The volume may have up "
                  "to 2³² - 1 voxels.",
       .writes = Role::Labels,
       .parameters = {sigmaParameter("depth",
                                     "Smaller values cut more. A voxel is the finest spacing."),
                      labelParameter("The label to change.")},
       .passes = 36,
       .scratch = separateScratch,
       .run = separate},
  };
}

}  // namespace vxs::steps
