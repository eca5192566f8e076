#pragma once

#include "volume/analysis/mesh/mesh.hpp"

namespace vxs {

/// Finds the connected shells of a mesh by union-find, and records the volume of each.
class MeshShells {
 public:
  explicit MeshShells(const Mesh& mesh);

  /// Returns the representative vertex of the shell that contains `vertex`.
  std::uint32_t of(std::uint32_t vertex) const { return roots_[vertex]; }
  /// Moves each shell along its normals towards its recorded volume, by Newton's method. Vertices
  /// may have moved or lost their triangles, but must have kept their indices.
  void restoreVolumes(Mesh& mesh, int steps) const;

 private:
  /// Returns each shell's volume, indexed by its representative vertex. Cavities are negative.
  std::vector<double> volumesOf(const Mesh& mesh) const;

  std::vector<std::uint32_t> roots_;
  std::vector<double> volumes_;
};

}  // namespace vxs
