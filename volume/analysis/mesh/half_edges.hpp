#pragma once

#include "volume/analysis/mesh/mesh.hpp"

namespace vxs {

/// A closed manifold mesh whose edges can be collapsed, and whose collapses can be undone. The
/// half-edge `3 t + i` starts at corner `i` of triangle `t`. Vertices and triangles keep their
/// numbers. Threads may work at once on vertices whose neighbours they do not share.
class HalfEdgeMesh {
 public:
  using Index = kernels::Index;
  static constexpr Index kNone = ~Index{0};

  explicit HalfEdgeMesh(Mesh mesh);

  static Index next(Index edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
  static Index previous(Index edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }
  Index origin(Index edge) const { return triangles_[edge / 3][edge % 3]; }
  Index target(Index edge) const { return origin(next(edge)); }
  Index twin(Index edge) const { return twins_[edge]; }

  Index vertexCount() const { return static_cast<Index>(positions_.size()); }
  bool isAlive(Index vertex) const { return outgoing_[vertex] != kNone; }
  Vec3 position(Index vertex) const { return positions_[vertex]; }

  /// Calls `visit` for each half-edge that starts at `vertex`, anticlockwise.
  template <typename Visit>
  void forEachEdge(Index vertex, const Visit& visit) const {
    const Index first = outgoing_[vertex];
    Index edge = first;
    do {
      visit(edge);
      edge = twin(previous(edge));
    } while (edge != first);
  }
  int valence(Index vertex) const;

  /// Merges the origin of `edge` into its target, at `position`. Of two collapses that are next to
  /// each other, the later must have the greater `time`.
  void collapse(Index edge, Vec3 position, std::uint64_t time);
  /// Undoes the last collapse into `vertex`, if any, after the later ones around it. Calls
  /// `restored` for both vertices of each.
  void undoCollapseInto(Index vertex, const std::function<void(Index)>& restored);

  /// Returns the living vertices and triangles. `numbers` receives each vertex's number here.
  Mesh compacted(std::vector<Index>& numbers) const;

 private:
  /// What undoes the collapse that removed a vertex.
  struct Removal {
    std::uint64_t time = 0;
    Index edge = kNone;
    Index earlier = kNone;  ///< The vertex that was merged into the target before this one.
    Vec3 targetPosition;
  };

  std::uint64_t timeOfLastCollapse(Index vertex) const;
  void split(Index vertex);
  void link(Index a, Index b);

  std::vector<Vec3> positions_;
  std::vector<Triangle> triangles_;
  VertexSource source_;
  std::vector<Index> twins_;
  std::vector<Index> outgoing_;
  std::vector<Index> lastMerged_;
  std::vector<Removal> removals_;
};

}  // namespace vxs
