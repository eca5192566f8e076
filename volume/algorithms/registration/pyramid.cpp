#include "volume/algorithms/registration/pyramid.hpp"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include "volume/algorithms/fields.hpp"

namespace vxs::registration {
namespace {

/// The grid of `size` voxels with the same outer faces as `box`.
Grid gridOver(const Grid& grid, const Box& box, Int3 size) {
  const glm::dvec3 ratio = toVector(box.size) / toVector(size);
  Grid next = grid;
  next.size = size;
  next.spacing = grid.spacing * ratio;
  next.origin = grid.position(toVector(box.origin) + (ratio - 1.0) / 2.0);
  return next;
}

/// Completes `kernel`, which says how to read the input, and runs it.
PyramidLevel downsampled(const ExecutionContext& context, kernels::Downsample kernel,
                         const Voxels* values, const Grid& from, const Grid& to) {
  PyramidLevel level{to, Field<float>(context.engine, to.size)};
  const glm::dvec3 ratio = to.spacing / from.spacing;
  const glm::dvec3 reach = glm::max(ratio, 1.0);
  kernel.out = level.values.view();
  kernel.start = toTriple<float>(glm::round(from.index(to.origin) * 4096.0) / 4096.0);
  kernel.stride = toTriple<float>(ratio);
  kernel.reach = toTriple<float>(reach);
  context.run(kernel, to.size, 8 * reach.x * reach.y * reach.z * ExecutionContext::kVoxelCost,
              {values});
  return level;
}

PyramidLevel finestLevelOf(const ExecutionContext& context, const PyramidSource& source,
                           double spacing) {
  const Image& image = source.image;
  kernels::Downsample kernel;
  kernel.valid = image.valid();
  kernel.kept = {static_cast<float>(image.scale.level(source.survey.range.low)),
                 static_cast<float>(image.scale.level(source.survey.range.high))};
  kernel.base = kernel.kept.low;
  // The factor falls just short, so that rounding takes no value past 1.
  kernel.factor = static_cast<float>(0.9999 / (double{kernel.kept.high} - kernel.kept.low));
  kernel.fill = source.survey.fill.value_or(NAN);
  PyramidLevel level = downsampled(context, kernel, image.intensities.get(), image.grid,
                                   levelGrid(image.grid, source.box, spacing));
  level.coverage = source.survey.coverage;
  return level;
}

PyramidLevel coarserLevelOf(const ExecutionContext& context, const PyramidLevel& finer,
                            double spacing) {
  kernels::Downsample kernel;
  kernel.in = finer.values.view();
  PyramidLevel level = downsampled(context, kernel, nullptr, finer.grid,
                                   levelGrid(finer.grid, wholeBox(finer.grid.size), spacing));
  level.coverage = finer.coverage;
  return level;
}

}  // namespace

Grid levelGrid(const Grid& grid, const Box& box, double spacing) {
  // A thin slab keeps enough slices to be aligned across them.
  constexpr double kFewest = 8;
  const glm::dvec3 own = toVector(box.size);
  const glm::dvec3 size =
      glm::clamp(glm::round(own * grid.spacing / spacing), glm::min(own, kFewest), own);
  // An axis that would hardly shrink keeps its voxels, and so its sharpness.
  return gridOver(grid, box, toInt3(glm::mix(size, own, glm::greaterThan(size, 0.9 * own))));
}

double finestSpacing(const Grid& fixed, const Box& box, const Grid& moving,
                     std::optional<double> wanted) {
  // The kernels index a level with 32 bits.
  const std::int64_t mostFixed = wanted ? std::int64_t{1} << 30 : kMostLevelVoxels;
  const std::int64_t mostMoving = wanted ? mostFixed : 4 * mostFixed;
  double spacing = std::max(wanted.value_or(moving.finestSpacing()), fixed.finestSpacing());
  while (voxelCount(levelGrid(fixed, box, spacing).size) > mostFixed ||
         voxelCount(levelGrid(moving, wholeBox(moving.size), spacing).size) > mostMoving)
    spacing *= 1.05;
  return spacing;
}

std::vector<LevelPair> buildPyramid(const ExecutionContext& context, const PyramidSource& fixed,
                                    const PyramidSource& moving, const VoxelsPtr& mask,
                                    double spacing) {
  constexpr std::int64_t kFewestVoxels = 3000;
  std::vector<LevelPair> levels{{spacing, finestLevelOf(context, fixed, spacing),
                                 finestLevelOf(context, moving, spacing), std::nullopt}};
  if (mask) {
    Image marks;
    marks.grid = fixed.image.grid;
    marks.intensities = mask;
    levels.front().mask = finestLevelOf(context, {marks, fixed.box, {.range = {0, 1}}}, spacing);
  }
  const auto shrinks = [&](const Grid& grid) {
    const std::int64_t voxels = voxelCount(levelGrid(grid, wholeBox(grid.size), spacing).size);
    return voxels >= kFewestVoxels && voxels < voxelCount(grid.size);
  };
  const auto stays = [&](const Grid& grid) { return 1.1 * grid.finestSpacing() > spacing; };
  for (spacing *= 2; shrinks(levels.back().fixed.grid) &&
                     (shrinks(levels.back().moving.grid) || stays(levels.back().moving.grid));
       spacing *= 2) {
    const LevelPair& finer = levels.back();
    LevelPair next{spacing, coarserLevelOf(context, finer.fixed, spacing),
                   coarserLevelOf(context, finer.moving, spacing), std::nullopt};
    if (finer.mask) next.mask = coarserLevelOf(context, *finer.mask, spacing);
    levels.push_back(std::move(next));
  }
  std::ranges::reverse(levels);
  return levels;
}

kernels::FloatAffine floatAffine(const glm::dmat4& matrix) {
  kernels::FloatAffine map;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column)
      map.rows.at(row).at(column) = static_cast<float>(matrix[column][row]);
  }
  return map;
}

}  // namespace vxs::registration
