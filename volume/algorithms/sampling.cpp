#include "volume/algorithms/sampling.hpp"

#include "volume/algorithms/fields.hpp"

namespace vxs {

kernels::AffineMap affineMap(const Grid& from, const Grid& to) {
  if (coincide(from, to)) return {};
  const glm::dmat4 map = glm::inverse(to.indexToPatient()) * from.indexToPatient();
  return {toTriple<double>(map[3]), toTriple<double>(map[0]), toTriple<double>(map[1]),
          toTriple<double>(map[2])};
}

Image sampledOn(const ExecutionContext& context, Image image, const Grid& grid,
                Interpolation method) {
  const bool isSameGrid = coincide(image.grid, grid);
  const kernels::SampleImage kernel{affineMap(grid, image.grid), image.scale, image.valid(),
                                    method != Interpolation::Nearest && !isSameGrid};
  const bool isReady = isSameGrid && image.isFloat();
  image.switchToFloats();
  image.grid = grid;
  if (isReady) return image;
  image.mayHaveNonFinite = image.mayHaveNonFinite || !isSameGrid;
  image.isAsLoaded = false;
  image.intensities = context.make(image.layout(), kernel, image.intensities.get(), nullptr,
                                   20 * ExecutionContext::kVoxelCost);
  return image;
}

Image broughtOnto(const ExecutionContext& context, Image image, const Grid& grid) {
  if (!coincide(image.grid, grid)) return sampledOn(context, std::move(image), grid);
  image.grid = grid;
  return image;
}

VoxelsPtr sampledLabels(const ExecutionContext& context, const Voxels& labels, const Grid& from,
                        const Grid& to) {
  return context.make({to.size, Role::Labels}, kernels::SampleLabels{affineMap(to, from)}, nullptr,
                      &labels, 2 * ExecutionContext::kVoxelCost);
}

}  // namespace vxs
