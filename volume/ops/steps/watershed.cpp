// Separates touching objects by a watershed of their Euclidean distance transform.

#include "volume/compute/kernels/watershed.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// Returns the watershed lines between basins at least `depth` times the finest spacing deep.
Mask watershedLines(const Mask& objects, const DistanceScale& distanceScale, double depth,
                    const ExecutionContext& context) {
  const Int3 size = objects.size;
  const Scratch<kernels::Node> parents = makeUnionFind(context, voxelCount(size));
  Mask outside = selectVoxels(context, size, kernels::HasLabel{});
  remove(context, outside, objects);
  const Field<float> squared = squaredDistances(context, outside, distanceScale);
  const kernels::Basins basins{squared.view(), {parents.address()}};
  const auto runOn = [&]<typename Kernel>(const Mask& mask, const Kernel& kernel) {
    context.run(kernels::OnMask<Kernel>{mask.view(), kernel}, size,
                5 * ExecutionContext::kVoxelCost);
  };
  runOn(objects, kernels::JoinSteepestAscent{basins, distanceScale.metric});
  const Mask roots = cropOrPad(context, objects, wholeBox(size));
  Mask borders = outside;
  invert(context, borders);
  const auto peaks = Scratch<std::uint32_t>::zeroed(context.engine, voxelCount(size));
  const auto saddles = Scratch<kernels::Count>::zeroed(context.engine, voxelCount(size));
  Scratch<std::uint32_t> joined(context.engine, 1);
  do {
    joined.clear();
    runOn(roots, kernels::FindBasinPeaks{basins, peaks.address(), roots.view()});
    runOn(borders,
          kernels::FindSaddles{basins, saddles.address(), borders.view(), peaks.address()});
    runOn(roots, kernels::JoinShallowBasins{basins, peaks.address(), saddles.address(),
                                            static_cast<float>(depth), joined.address()});
  } while (joined.read().front() != 0);
  runOn(borders, kernels::KeepWatershedLines{basins, borders.view()});
  return borders;
}

std::size_t separateScratch(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  const Int3 size = grid.size;
  const std::size_t peaksAndPasses =
      voxelCount(size) * (sizeof(std::uint32_t) + sizeof(kernels::Count));
  const std::size_t dividing =
      3 * scratch_bytes::mask(size) + scratch_bytes::forest(size) +
      std::max(scratch_bytes::distances(size), scratch_bytes::floats(size) + peaksAndPasses);
  return std::max(dividing, 4 * scratch_bytes::mask(size) + scratch_bytes::components(size));
}

State separate(const Step& step, const State& input, const ExecutionContext& context) {
  const glm::dvec3 depth = step.get<Length>("depth").inVoxels(input.grid);
  const auto apply = [&](Mask objects, const Box& /*box*/) {
    const Mask gaps =
        watershedLines(objects, DistanceScale(input.grid.spacing), largestOf(depth), context);
    remove(context, objects, gaps);
    // A gap can cut off a tiny fragment, which would count as an object, so those are removed.
    constexpr kernels::Count kMaxFragmentVoxels = 8;
    const ConnectedComponents components(context, objects, Connectivity::Faces);
    Mask fragments = components.touching(dilate(context, gaps, DistanceScale(glm::dvec3(1)), 1));
    remove(context, fragments, components.withAtLeast(components.sizes(), kMaxFragmentVoxels + 1));
    remove(context, objects, fragments);
    return objects;
  };
  return withChangedLabels(step, input, context, {.apply = apply, .grows = false});
}

}  // namespace

std::vector<Operation> watershed() {
  return {
      {.name = "separate",
       .title = "Watershed separation",
       .sentence = "Separate the touching parts of {label}",
       .help = "A watershed separates touching objects with gaps one voxel wide.",
       .keywords = "pores particles grains",
       .details = "The watershed's markers are the maxima of the distance transform that rise at "
                  "least `depth` above their saddle.\nFragments of up to 8 voxels that a cut "
                  "leaves behind are removed. The volume may have up to 2³² - 1 voxels.",
       .writes = Role::Labels,
       .parameters = {sigmaParameter(
                          "depth",
                          "How far a maximum of the distance must rise to count as an object. "
                          "Smaller values cut more. `1vox` is the finest spacing."),
                      eachLabelParameter()},
       .passes = 36,
       .actsOnEachLabel = true,
       .scratchBytes = separateScratch,
       .run = separate},
  };
}

}  // namespace vxs::steps
