#include "volume/algorithms/sampling.hpp"

#include <utility>

#include "volume/algorithms/warping.hpp"

namespace vxs {

Image sampledOn(const ExecutionContext& context, Image image, const Grid& grid,
                Interpolation method) {
  const Transform placement = std::exchange(image.placement, {});
  const Grid from = std::exchange(image.grid, grid);
  const bool isSameGrid = placement.empty() && coincide(from, grid);
  kernels::SampleImage kernel{
      {}, image.scale, image.valid(), method != Interpolation::Nearest && !isSameGrid};
  const bool isReady = isSameGrid && image.isFloat();
  image.switchToFloats();
  if (isReady) return image;
  image.mayHaveNonFinite = image.mayHaveNonFinite || !isSameGrid;
  image.isAsLoaded = false;
  if (placement.isAffine()) {
    kernel.map = affineMap(grid, from, placement.matrix());
    image.intensities = context.make(image.layout(), kernel, image.intensities.get(), nullptr,
                                     20 * ExecutionContext::kVoxelCost);
  } else {
    const LoadedTransform loaded(context.engine, placement);
    image.intensities =
        context.make(image.layout(), kernels::WarpImage{loaded.warp(grid, from), kernel},
                     image.intensities.get(), nullptr, 2 * loaded.cost());
  }
  return image;
}

Image broughtOnto(const ExecutionContext& context, Image image, const Grid& grid) {
  if (!image.placement.empty() || !coincide(image.grid, grid))
    return sampledOn(context, std::move(image), grid);
  image.grid = grid;
  return image;
}

VoxelsPtr sampledLabels(const ExecutionContext& context, const Voxels& labels, const Grid& from,
                        const Grid& to, const Transform& transform) {
  const Layout layout{to.size, Role::Labels};
  if (transform.isAffine()) {
    return context.make(layout, kernels::SampleLabels{{affineMap(to, from, transform.matrix())}},
                        nullptr, &labels, 2 * ExecutionContext::kVoxelCost);
  }
  const LoadedTransform loaded(context.engine, transform);
  return context.make(layout, kernels::WarpLabels{loaded.warp(to, from)}, nullptr, &labels,
                      loaded.cost());
}

VoxelMapping::VoxelMapping(const ExecutionContext& context, const Image& image, const Grid& grid)
    : table_(context.engine, image.placement.isAffine() ? 0 : voxelCount(image.grid.size)) {
  if (image.placement.isAffine()) {
    map_.affine = affineMap(image.grid, grid, glm::inverse(image.placement.matrix()));
    return;
  }
  constexpr double kUsualEvaluations = 8;
  map_.table = {table_.address(), image.grid.size};
  const LoadedTransform loaded(context.engine, image.placement, FieldEdges::Extended);
  context.run(kernels::InvertWarp{loaded.inverse(grid, image.grid), map_.table}, image.grid.size,
              kUsualEvaluations * loaded.cost());
}

std::optional<Int3> voxelOf(const Image& image, const glm::dvec3& position) {
  return image.grid.voxelInside(transformed(image.placement, position));
}

glm::dvec3 positionOf(const Image& image, const glm::dvec3& index) {
  return untransformed(image.placement, image.grid.position(index));
}

glm::dvec3 centreOf(const Image& image) {
  return positionOf(image.own(), (toVector(image.own().grid.size) - 1.0) / 2.0);
}

}  // namespace vxs
