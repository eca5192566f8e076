#pragma once

#include <glm/vec3.hpp>
#include "volume/analysis/mesh/mesh.hpp"

namespace vxs {

/// Decimates each label's surface on all cores, to about `share` of its triangles, or as few as
/// leave it closed, manifold and free of intersections. Each shell keeps its volume. The result
/// does not depend on the number of cores. `spacing` is the size of a voxel.
void decimate(std::map<Level, MeshPart>& meshes, double share, const glm::dvec3& spacing,
              Progress& progress);

}  // namespace vxs
