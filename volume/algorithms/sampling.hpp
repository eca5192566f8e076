#pragma once

#include "volume/compute/affine_map.hpp"
#include "volume/compute/execution_context.hpp"
#include "volume/compute/image.hpp"

// Brings images and labels onto other grids, by their positions in the patient.
namespace vxs {

enum class Interpolation { Nearest, Linear, Cubic };

/// Returns `image` as floats on `grid`, missing where it has no value. `method` is not `Cubic`.
/// The result has no placement, as that has been followed.
Image sampledOn(const ExecutionContext& context, Image image, const Grid& grid,
                Interpolation method = Interpolation::Linear);
/// Like `sampledOn`, but leaves an image as it is if it already lies on `grid`.
Image broughtOnto(const ExecutionContext& context, Image image, const Grid& grid);
/// Samples labels that lie on the grid `from` by nearest neighbour. `transform` leads from `to` to
/// `from`.
VoxelsPtr sampledLabels(const ExecutionContext& context, const Voxels& labels, const Grid& from,
                        const Grid& to, const Transform& transform = {});

/// Leads from each voxel of an image, through its placement, to the voxel of `grid` that holds its
/// centre.
class VoxelMapping {
 public:
  VoxelMapping(const ExecutionContext& context, const Image& image, const Grid& grid);

  /// It is valid while this object lives.
  const kernels::VoxelMap& map() const { return map_; }

 private:
  Scratch<kernels::VoxelMap::Entry> table_;
  kernels::VoxelMap map_;
};

/// The voxel of an image that its placement puts at `position`, if there is one.
std::optional<Int3> voxelOf(const Image& image, const glm::dvec3& position);
/// Where an image's placement puts the point at a continuous index.
glm::dvec3 positionOf(const Image& image, const glm::dvec3& index);
/// Where the centre of an image lies now, however it was moved.
glm::dvec3 centreOf(const Image& image);

}  // namespace vxs
