// Steps that record figures of a whole structure, and the skeleton.

#include <fmt/core.h>

#include <glm/geometric.hpp>

#include "volume/algorithms/padding.hpp"
#include "volume/algorithms/steady_diffusion.hpp"
#include "volume/algorithms/thinning.hpp"
#include "volume/analysis/morphometry.hpp"
#include "volume/analysis/skeleton_graph.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/compute/kernels/thinning.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// Records the voxels of `mask` as a fraction of `whole`, with the `values` of the step's figures.
State withFigures(const Step& step, const State& input, const ExecutionContext& context,
                  const Mask& mask, std::int64_t whole, const std::vector<double>& values) {
  State next = input;
  Measure& recorded = next.measures.emplace_back();
  recorded.name = nameOfMeasure(step, next.measures.size());
  recorded.statistics = statisticsOfVoxels(countVoxels(context, mask), input.grid);
  if (whole > 0)
    recorded.fraction =
        static_cast<double>(recorded.statistics.voxels) / static_cast<double>(whole);
  for (std::size_t i = 0; const std::string& name : step.operation().records.value()) {
    const double value = values.at(i++);
    const bool lacksSpacing = !input.grid.spacingKnown && name.find("_mm") != std::string::npos;
    recorded.figures.push_back(
        {name, std::isnan(value) || lacksSpacing ? std::nullopt : std::optional(value)});
  }
  if (recorded.statistics.voxels == 0)
    next.notices.push_back(fmt::format("{} finds no voxels.", step.quoted()));
  return next;
}

/// The voxels in which the scan is not missing, as it is in the corners after a turn.
Mask scannedVoxels(const State& input, const ExecutionContext& context) {
  return maskOf(Selection{input, input.valid()}, {}, context);
}

State measureTrabeculae(const Step& step, const State& input, const ExecutionContext& context) {
  Mask bone = maskOf(step, input, context);
  const Mask scanned = scannedVoxels(input, context);
  Mask region = step.find<LabelList>("of") ? maskOf(context, input, labelsOf(step, "of")) : scanned;
  if (step.find<LabelList>("of")) intersect(context, region, scanned);
  const std::int64_t whole = countVoxels(context, region);
  const BoneMorphometry found = measureBone(context, bone, region, scanned, input.grid);
  const bool hasBone = countVoxels(context, bone) > 0;
  intersect(context, bone, region);
  State next = withFigures(
      step, input, context, bone, whole,
      {found.volumeFraction, found.specificSurface, found.thickness, found.thicknessDeviation,
       found.separation, 1 / (found.thickness + found.separation), found.connectivityDensity,
       found.anisotropy});
  if (hasBone && found.volumeFraction == 0)
    next.notices.emplace_back(
        "The region must include the bone: list both labels in of, or let them share voxels.");
  if (!input.grid.spacingKnown)
    next.notices.push_back(fmt::format(
        "{} gives no lengths, as the voxel spacing is unknown; --spacing sets it.", step.quoted()));
  return next;
}

std::size_t trabeculaeScratch(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  constexpr std::size_t kTestLines = 30'000;
  return 6 * scratch_bytes::mask(grid.size) + scratch_bytes::largestSpheres(grid.size) + kTestLines;
}

State measurePorosity(const Step& step, const State& input, const ExecutionContext& context) {
  const auto& axis = step.get<std::string>("axis");
  Mask pores = maskOf(step, input, context);
  const Mask scanned = scannedVoxels(input, context);
  intersect(context, pores, scanned);
  Mask border = borderMask(context, pores.size);
  addEdgeOfField(input, border, -1, context);
  const PoreMorphometry found =
      measurePores(context, pores, border, input.grid, axis.front() - 'i');
  const std::int64_t whole = countVoxels(context, scanned);
  const auto share = [&](std::int64_t voxels) {
    return static_cast<double>(voxels) / static_cast<double>(whole);
  };
  State next = withFigures(step, input, context, pores, whole,
                           {share(found.voxels), share(found.openVoxels),
                            share(found.voxels - found.openVoxels), found.tortuosity});
  if (found.voxels > 0 && std::isnan(found.tortuosity))
    next.notices.push_back(fmt::format(
        "{} gives no tortuosity, as no pore joins the two faces along {}.", step.quoted(), axis));
  return next;
}

std::size_t porosityScratch(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  const std::size_t mask = scratch_bytes::mask(grid.size);
  return 4 * mask + std::max(scratch_bytes::relativeDiffusivity(grid.size),
                             scratch_bytes::touching(grid.size) + 3 * mask);
}

void checkSkeleton(const Step& step) {
  if (step.writtenImage() == kScanName)
    rejectStep(step, "the radii would replace the scan; give them a name of their own");
}

State skeletonise(const Step& step, const State& input, const ExecutionContext& context) {
  const std::string name = step.writtenImage().value();
  const auto earlier = input.otherImages.find(name);
  if (earlier != input.otherImages.end() && !holdsSkeletonRadii(earlier->second))
    rejectStep(step,
               fmt::format("the radii would replace the image {}; give them another name", name));
  const bool keepsEarlier =
      earlier != input.otherImages.end() && earlier->second.grid == input.grid;
  Field<float> radii = keepsEarlier ? loadField(context, *earlier->second.intensities, 0)
                                    : Field<float>(context.engine, input.grid.size);
  if (!keepsEarlier) radii.memory.clear();

  const DistanceScale scale(input.grid.measuringSpacing());
  const auto apply = [&](Mask mask, const Box& box) {
    invert(context, mask);
    const Field<float> squared = squaredDistances(context, mask, scale);
    invert(context, mask);
    thin(context, mask);
    context.run(kernels::CopyLengths{mask.view(), squared.view(), static_cast<float>(scale.finest),
                                     box.origin, radii.view()},
                box.size, ExecutionContext::kVoxelCost);
    return mask;
  };
  State next = withChangedLabels(step, input, context, {.apply = apply, .grows = false});
  // A label that fills the volume has an infinite distance to its outside.
  const double diagonal = glm::length(toVector(input.grid.size) * input.grid.measuringSpacing());
  State made = withStored(withQuantity(input, step, input.grid.lengthUnit()), context, radii,
                          {.ceiling = static_cast<float>(diagonal)});
  made.isAsLoaded = false;
  made.mayHaveNonFinite = true;
  next.setImage(name, made);
  return next;
}

}  // namespace

std::vector<Operation> morphometry() {
  const Parameter name{.name = "name",
                       .help = "The name of the measurement; by default `measure1` and so on.",
                       .type = ParameterType::Text};
  return {
      {.name = "skeleton",
       .title = "Skeleton",
       .sentence = "Thin {label} to its skeleton",
       .help = "Thins the label to centre lines one voxel wide, and keeps its topology.",
       .keywords = "centerline centreline medial axis thinning branches vessels fibres",
       .details =
           "The label keeps its components at 26-connectivity, its tunnels and its cavities. "
           "See [skeletons](measuring.md#skeletons).",
       .writes = Role::Labels,
       .parameters = {eachLabelParameter(),
                      {.name = "radius",
                       .help = "The image that gets each skeleton voxel's distance to the label's "
                               "former outside.",
                       .type = ParameterType::NewImage,
                       .defaultValue = std::string("radius")}},
       .passes = 12,
       .actsOnEachLabel = true,
       .check = checkSkeleton,
       .scratchBytes = scratchSum<scratch_bytes::mask, scratch_bytes::mask, scratch_bytes::floats,
                                  scratch_bytes::distances>,
       .run = skeletonise},
      {.name = "bone",
       .title = "Bone morphometry",
       .sentence = "Measure the trabeculae of {label}",
       .help = "Records BV/TV, BS/BV, Tb.Th, Tb.Sp, Tb.N, Conn.D and the degree of anisotropy.",
       .keywords = "trabecular bonej connectivity separation",
       .details = "[Bone morphometry](measuring.md#bone) defines each figure.",
       .writes = std::nullopt,
       .parameters = {name,
                      labelListParameter("The bone, which may reach beyond the region."),
                      {.name = "of",
                       .help = "The labels of the region, bone and marrow together; by default the "
                               "whole volume.",
                       .type = ParameterType::Labels}},
       .passes = 30,
       .records =
           std::vector<std::string>{"bv_tv", "bs_bv_per_mm", "tb_th_mm", "tb_th_std_mm", "tb_sp_mm",
                                    "tb_n_per_mm", "conn_d_per_mm3", "anisotropy"},
       .scratchBytes = trabeculaeScratch,
       .run = measureTrabeculae},
      {.name = "pores",
       .title = "Porosity and tortuosity",
       .sentence = "Measure the pores {label}",
       .help = "Records the open and closed porosity, and the tortuosity factor along an axis.",
       .keywords = "porous diffusion taufactor percolation",
       .details = "[Porous media](measuring.md#porous-media) defines each figure.",
       .writes = std::nullopt,
       .parameters = {name, labelListParameter("The pores, treated as one phase."),
                      choiceParameter("axis", "The axis of the diffusion.", {"k", "j", "i"})},
       .passes = 30,
       .records =
           std::vector<std::string>{"porosity", "open_porosity", "closed_porosity", "tortuosity"},
       .scratchBytes = porosityScratch,
       .run = measurePorosity},
  };
}

}  // namespace vxs::steps
