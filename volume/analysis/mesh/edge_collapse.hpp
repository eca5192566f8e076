#pragma once

#include <glm/vec3.hpp>
#include <optional>
#include "volume/analysis/mesh/half_edges.hpp"

namespace vxs {

/// The neighbourhood of an edge, from which its collapse is judged. It follows Lindstrom and Turk's
/// memoryless simplification: the merged vertex keeps the volume exactly, and otherwise sweeps as
/// little volume as it can.
class EdgeCollapse {
 public:
  using Index = HalfEdgeMesh::Index;

  /// Reads only the triangles of the edge's two vertices, and no positions.
  EdgeCollapse(const HalfEdgeMesh& mesh, Index edge);

  /// The vertices that would be the merged vertex's neighbours. Empty if they would be too many,
  /// which on flat faces would make the time quadratic.
  std::span<const Index> ring() const { return std::span(ring_).first(count_); }

  /// Returns the merged vertex, or nothing if the collapse would leave the surface non-manifold,
  /// turn a triangle too far, or make a sliver. `spacing` is the size of a voxel.
  std::optional<Vec3> position(const glm::dvec3& spacing) const;

 private:
  static constexpr int kMaxValence = 14;

  bool staysManifold() const;

  const HalfEdgeMesh& mesh_;
  Index edge_;
  /// The origin's neighbours, and from `firstOfTarget_` the target's, anticlockwise.
  std::array<Index, kMaxValence> ring_ = {};
  int firstOfTarget_ = 0;
  int count_ = 0;
};

}  // namespace vxs
