#include <glm/common.hpp>

#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

using MaskChange = Mask (*)(const Work& work, Mask mask, const Ruler& ruler, double radius);

/// Binary morphology with a ball: applies each of `Changes` (dilation or erosion) in turn.
template <MaskChange... Changes>
State byBall(const Step& step, const State& input, const Work& work) {
  const auto& radius = step.get<Length>("radius");
  const Ruler ruler(radius.unitsPerVoxel(input.grid));
  Mask mask = maskOf(step, input, work);
  ((mask = Changes(work, mask, ruler, radius.amount)), ...);
  return withClaimed(input, work, mask, claimOf(step));
}

template <int Balls>
Reach ballReach(const Step& step, const Grid& grid) {
  const glm::dvec3 voxels =
      glm::min(step.get<Length>("radius").inVoxels(grid) * (1 + 1e-6), double{kMaxSide});
  return reachOf(toInt3(glm::floor(voxels) * double{Balls}));
}

template <int Balls>
std::size_t ballScratch(const Step& step, const Grid& grid, const Scan& /*source*/) {
  return Balls * needs::mask(grid.size) + needs::ball(grid.size, ballReach<1>(step, grid).halo);
}

template <MaskChange... Changes>
Operation ballOperation(const char* name, const char* title, const char* help) {
  Parameter radius = radiusParameter("radius", "The ball's radius, inclusive.", 1, 10);
  radius.sliderStep = 0.1;
  return {.name = name,
          .title = title,
          .help = help,
          .details =
              "The label is not eroded from the volume's edge. Reference: SciPy's "
              "`binary_dilation` and `binary_erosion`, exactly.\nA radius of over 16 voxels may "
              "need 12 more bytes a voxel.",
          .writes = Role::Labels,
          .parameters = {radius, labelParameter("The label to change."), overwriteParameter()},
          .passes = 2 + 3 * sizeof...(Changes),
          .reach = ballReach<sizeof...(Changes)>,
          .scratch = ballScratch<sizeof...(Changes)>,
          .run = byBall<Changes...>};
}

Int3 paddedSize(const Step& step, const Grid& grid) {
  const Int3 margin = ballReach<1>(step, grid).halo;
  return grid.size + margin + margin;
}

Reach closeReach(const Step& step, const Grid& grid) {
  if (largestOf(paddedSize(step, grid)) > kMaxSide)
    refuse(step, fmt::format("with a margin of that radius, the volume passes {} voxels a side",
                             kMaxSide));
  return ballReach<2>(step, grid);
}

std::size_t closeScratch(const Step& step, const Grid& grid, const Scan& /*source*/) {
  const Int3 size = paddedSize(step, grid);
  return 2 * needs::mask(size) + needs::ball(size, ballReach<1>(step, grid).halo);
}

/// Morphological closing. The mask is padded first, as the erosion could not otherwise undo a
/// dilation that reached the edge of the volume.
State closeLabel(const Step& step, const State& input, const Work& work) {
  const auto& radius = step.get<Length>("radius");
  const Ruler ruler(radius.unitsPerVoxel(input.grid));
  const Int3 margin = ballReach<1>(step, input.grid).halo;
  Mask mask =
      cropOrPad(work, maskOf(step, input, work), {Int3{} - margin, paddedSize(step, input.grid)});
  mask = dilate(work, mask, ruler, radius.amount);
  mask = erode(work, mask, ruler, radius.amount);
  return withClaimed(input, work, cropOrPad(work, mask, {margin, input.grid.size}), claimOf(step));
}

Operation closing() {
  Operation operation = ballOperation<dilate, erode>(
      "close", "Closing",
      "Morphological closing (dilate, then erode) fills gaps narrower than a ball.");
  operation.details =
      "It works as if the volume were padded with background, so nothing is welded to its "
      "edge.\nReference: SciPy's `binary_closing` on such a volume, exactly.\nA radius of over 16 "
      "voxels may need 12 more bytes for each voxel of the padded volume.";
  operation.reach = closeReach;
  operation.scratch = closeScratch;
  operation.run = closeLabel;
  return operation;
}

Reach smoothReach(const Step& step, const Grid& grid) {
  return reachOf(radiusOf(step, "sigma", grid, kCutAtSigmas));
}

State smooth(const Step& step, const State& input, const Work& work) {
  const Int3 size = input.grid.size;
  const Mask label = maskOf(step, input, work);
  Field<float> outside(work.engine, size);
  Field<float> spare(work.engine, size);
  work.run({kernels::LoadComplement{label.view(), outside.view()}}, size, Work::kVoxelCost);
  correlate(work, outside, spare,
            gaussianKernel(step.get<Length>("sigma").inVoxels(input.grid),
                           smoothReach(step, input.grid).halo));
  return withClaimed(input, work, selectVoxels(work, size, kernels::IsAtMost{outside.view(), 0.5F}),
                     claimOf(step));
}

}  // namespace

std::vector<Operation> morphology() {
  return {
      ballOperation<dilate>("dilate", "Dilate",
                            "Morphological dilation grows the label by a ball."),
      ballOperation<erode>("erode", "Erode", "Morphological erosion shrinks the label by a ball."),
      ballOperation<erode, dilate>(
          "open", "Opening",
          "Morphological opening (erode, then dilate) removes parts thinner than a ball."),
      closing(),
      {.name = "smooth",
       .title = "Smooth a label",
       .help = "Smooths the label's mask with a Gaussian, and thresholds it at one half.",
       .writes = Role::Labels,
       .parameters = {sigmaParameter(), labelParameter("The label to change."),
                      overwriteParameter()},
       .passes = 7,
       .reach = smoothReach,
       .scratch = holding<needs::mask, needs::correlation, needs::mask>,
       .run = smooth},
  };
}

}  // namespace vxs::steps
