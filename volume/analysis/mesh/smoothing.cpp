#include <glm/vec4.hpp>

#include "volume/analysis/mesh/shells.hpp"

namespace vxs {
namespace {

/// Moves each vertex `share` of the way to the mean of its neighbours.
void relax(Mesh& mesh, double share) {
  std::vector<glm::dvec4> sums(mesh.vertices.size());
  for (const auto& corners : mesh.triangles) {
    for (int i = 0; i < 3; ++i)
      sums[corners.at(i)] += glm::dvec4(mesh.vertices[corners.at((i + 1) % 3)], 1);
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    mesh.vertices[i] += share * (glm::dvec3(sums[i]) / sums[i].w - mesh.vertices[i]);
}

}  // namespace

void smooth(Mesh& mesh, int rounds, Progress& progress) {
  if (rounds == 0) return;
  const MeshShells shells(mesh);
  progress.restart(rounds);
  for (int round = 0; round < rounds; ++round) {
    // Taubin smoothing: the negative step undoes most of the shrinking, but not the smoothing.
    relax(mesh, 0.5);
    relax(mesh, -0.53);
    shells.restoreVolumes(mesh, 1);
    progress.advance(1);
  }
  shells.restoreVolumes(mesh, 3);
}

}  // namespace vxs
