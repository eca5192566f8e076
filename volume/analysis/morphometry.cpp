#include "volume/analysis/morphometry.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "volume/algorithms/connected_components.hpp"
#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/local_thickness.hpp"
#include "volume/algorithms/steady_diffusion.hpp"
#include "volume/analysis/cube_terms.hpp"
#include "volume/analysis/principal_axes.hpp"
#include "volume/analysis/surface_area.hpp"
#include "volume/compute/kernels/morphometry.hpp"

namespace vxs {
namespace {

using kernels::Count;

struct MaskSurvey {
  std::int64_t voxels = 0;
  Box bounds;
};

MaskSurvey surveyOf(const ExecutionContext& context, const Mask& mask) {
  const auto voxels = Scratch<Count>::zeroed(context.engine, 1);
  const auto bounds = Scratch<kernels::VoxelBounds>::zeroed(context.engine, 1);
  context.run(kernels::SurveyMask{mask.view(), voxels.address(), bounds.address()},
              {mask.size.y, mask.size.z, 1}, mask.size.x);
  return {static_cast<std::int64_t>(voxels.read().front()), bounds.read().front().box()};
}

Mask copyOfMask(const ExecutionContext& context, const Mask& mask) {
  return cropOrPad(context, mask, wholeBox(mask.size));
}

/// The mean and the standard deviation of the local thickness of all but `outside`, in `region`.
std::pair<double, double> thicknessIn(const ExecutionContext& context, const Mask& outside,
                                      const Mask& region, const DistanceScale& scale) {
  Mask counted = copyOfMask(context, region);
  remove(context, counted, outside);
  const auto voxels = static_cast<double>(countVoxels(context, counted));
  const Field<float> squared = squaredRadiiOfLargestSpheres(context, outside, scale);
  const auto sums = Scratch<Count>::zeroed(context.engine, 2);
  context.run(kernels::SumRadii{counted.view(), squared.view(), sums.address()}, counted.words.size,
              ExecutionContext::kWordCost);
  const std::vector<Count> found = sums.read();
  const double mean = static_cast<double>(found[0]) / kernels::SumRadii::kUnits / voxels;
  const double square = static_cast<double>(found[1]) / kernels::SumRadii::kUnits / voxels;
  return {2 * scale.finest * mean,
          2 * scale.finest * std::sqrt(std::max(square - mean * mean, 0.0))};
}

double interfaceArea(const ExecutionContext& context, const Mask& bone, const Mask& region,
                     const glm::dvec3& spacing) {
  const auto area = Scratch<Count>::zeroed(context.engine, 1);
  context.run(
      kernels::SumInterface{bone.view(), region.view(), faceAreasFor(spacing), area.address()},
      bone.words.size, 20 * ExecutionContext::kWordCost);
  return areaOfSum(area.read().front(), spacing);
}

/// The region's share of the Euler number of the whole structure. Where the region is the volume,
/// this is Odgaard and Gundersen's correction for the faces, edges and corners.
double shareOfEulerNumber(const ExecutionContext& context, const Mask& bone, const Mask& region) {
  const Scratch<kernels::CubeTerms> table(context.engine, cubeTerms());
  const auto sum = Scratch<Count>::zeroed(context.engine, 1);
  context.run(kernels::SumEulerTerms{bone.view(), region.view(), table.address(), sum.address()},
              bone.words.size, ExecutionContext::kWordCost);
  return static_cast<double>(static_cast<std::int64_t>(sum.read().front())) /
         (8 * kernels::CubeTerms::kEulerUnits);
}

/// Evenly spread unit vectors on a hemisphere: a Fibonacci lattice.
std::vector<glm::dvec3> testDirections() {
  constexpr int kDirections = 256;
  std::vector<glm::dvec3> directions;
  for (int i = 0; i < kDirections; ++i) {
    const double z = (i + 0.5) / kDirections;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
    directions.emplace_back(std::sqrt(1 - z * z) * glm::dvec2(std::cos(angle), std::sin(angle)), z);
  }
  return directions;
}

/// One minus the squared ratio of the shortest to the longest radius of the ellipsoid of mean
/// intercept lengths (Harrigan and Mann, 1984).
double degreeOfAnisotropy(const ExecutionContext& context, const Mask& bone, const Mask& region,
                          const MaskSurvey& survey, const glm::dvec3& spacing) {
  const double diagonal = glm::length(toVector(survey.bounds.size) * spacing);
  // A step of one voxel diagonal keeps a line from counting the staircase of a single surface.
  const double step = glm::length(spacing);
  const int side = std::clamp(static_cast<int>(std::cbrt(survey.voxels) / 3), 24, 64);
  const glm::dvec3 centre =
      (toVector(survey.bounds.origin) + toVector(survey.bounds.size) / 2.0) * spacing;
  const auto fixed = [&](const glm::dvec3& mm) {
    return toTriple<std::int64_t>(mm / spacing * double{1 << kernels::TestLines::kFractionBits});
  };
  const std::vector<glm::dvec3> directions = testDirections();
  std::vector<kernels::TestLines> grids;
  for (const glm::dvec3& way : directions) {
    const glm::dvec3 across = glm::normalize(glm::cross(way, {0, 0, 1})) * (diagonal / side);
    const glm::dvec3 up = glm::cross(way, across);
    grids.push_back({fixed(centre - (across + up) * ((side - 1) / 2.0) - way * (diagonal / 2)),
                     fixed(across), fixed(up), fixed(way * step)});
  }
  const Scratch<kernels::TestLines> table(context.engine, grids);
  const auto counts = Scratch<kernels::Intercepts>::zeroed(context.engine, table.count());
  const int steps = static_cast<int>(diagonal / step) + 1;
  context.run(kernels::CountIntercepts{bone.view(), region.view(), table.address(), steps,
                                       counts.address()},
              {side, side, static_cast<int>(grids.size())}, ExecutionContext::kVoxelCost * steps);

  // The squared crossings per length are a quadratic form of the direction. Over even directions,
  // its least-squares fit is this projection onto spherical harmonics.
  glm::dmat3 fabric(0);
  for (std::size_t i = 0; const auto [walked, crossings] : counts.read()) {
    if (walked == 0) return NAN;
    const double rate = static_cast<double>(crossings) / static_cast<double>(walked);
    fabric += rate * rate * (5.0 * glm::outerProduct(directions[i], directions[i]) - glm::dmat3(1));
    ++i;
  }
  const glm::dvec3 eigenvalues = principalAxesOf(fabric).eigenvalues;
  return eigenvalues.x > 0 ? 1 - std::max(eigenvalues.z, 0.0) / eigenvalues.x : NAN;
}

Mask mirroredPast(const ExecutionContext& context, const Mask& bone, const Mask& region,
                  const DistanceScale& scale) {
  const NearestSites nearest(context.engine, bone.size);
  squaredDistances(context, region, scale, nearest.view());
  return selectVoxels(context, bone.size,
                      kernels::InMirroredStructure{bone.view(), region.view(), nearest.view()});
}

/// A mask of the first or the last slice across `axis`.
Mask faceOfVolume(const ExecutionContext& context, Int3 size, int axis, bool isLast) {
  Mask all(context.engine, size);
  all.words.memory.clear();
  invert(context, all);
  return cropOrPad(context, all, {alongAxis(axis, (isLast ? -1 : 1) * (size[axis] - 1)), size});
}

}  // namespace

std::int64_t countVoxels(const ExecutionContext& context, const Mask& mask) {
  return surveyOf(context, mask).voxels;
}

BoneMorphometry measureBone(const ExecutionContext& context, Mask bone, const Mask& region,
                            const Mask& scanned, const Grid& grid) {
  const MaskSurvey survey = surveyOf(context, region);
  const std::int64_t boneVoxels = [&] {
    Mask within = copyOfMask(context, bone);
    intersect(context, within, region);
    return countVoxels(context, within);
  }();
  BoneMorphometry found;
  if (survey.voxels > 0)
    found.volumeFraction = static_cast<double>(boneVoxels) / static_cast<double>(survey.voxels);
  if (boneVoxels == 0 || boneVoxels == survey.voxels) return found;

  const glm::dvec3 spacing = grid.measuringSpacing();
  const double voxelVolume = spacing.x * spacing.y * spacing.z;
  const DistanceScale scale(spacing);
  const Mask& known = countVoxels(context, bone) == boneVoxels ? region : scanned;
  if (countVoxels(context, known) < voxelCount(grid.size))
    bone = mirroredPast(context, bone, known, scale);
  found.specificSurface = interfaceArea(context, bone, region, spacing) /
                          (static_cast<double>(boneVoxels) * voxelVolume);
  found.connectivityDensity = (1 - shareOfEulerNumber(context, bone, region)) /
                              (static_cast<double>(survey.voxels) * voxelVolume);
  found.anisotropy = degreeOfAnisotropy(context, bone, region, survey, spacing);
  found.separation = thicknessIn(context, bone, region, scale).first;
  Mask marrow = copyOfMask(context, bone);
  invert(context, marrow);
  std::tie(found.thickness, found.thicknessDeviation) = thicknessIn(context, marrow, region, scale);
  return found;
}

PoreMorphometry measurePores(const ExecutionContext& context, const Mask& pores, const Mask& border,
                             const Grid& grid, int axis) {
  PoreMorphometry found{countVoxels(context, pores)};
  const Mask through = [&] {
    const ConnectedComponents components(context, pores, Connectivity::Faces);
    found.openVoxels = countVoxels(context, components.touching(border));
    Mask both = components.touching(faceOfVolume(context, grid.size, axis, false));
    intersect(context, both, components.touching(faceOfVolume(context, grid.size, axis, true)));
    return both;
  }();
  if (countVoxels(context, through) == 0) return found;
  found.tortuosity = static_cast<double>(found.voxels) /
                     static_cast<double>(voxelCount(grid.size)) /
                     relativeDiffusivity(context, through, grid.measuringSpacing(), axis);
  return found;
}

}  // namespace vxs
