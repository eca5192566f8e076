#pragma once

#include "volume/compute/kernels/mesh/mesh.hpp"

// Each vertex's neighbours in order (its one-ring), so that a vertex can gather from them with no
// atomics, and in the same order on every run.
namespace vxs::kernels {

struct RingsView {
  const Index* starts = nullptr;  ///< For each vertex, and one more.
  const Index* neighbours = nullptr;

  struct Ring {
    const Index* first;
    const Index* last;

    VXS_HOST_DEVICE const Index* begin() const { return first; }
    VXS_HOST_DEVICE const Index* end() const { return last; }
    VXS_HOST_DEVICE float size() const {
      return static_cast<float>(static_cast<int>(last - first));
    }
  };

  VXS_HOST_DEVICE Ring operator[](Index vertex) const {
    return {neighbours + starts[vertex], neighbours + starts[vertex + 1]};
  }

  /// The step from a vertex to the mean of its neighbours.
  VXS_HOST_DEVICE Vec3 towardsMean(Index vertex, const Vec3* positions) const {
    const Ring ring = (*this)[vertex];
    Vec3 sum;
    for (const Index other : ring) sum = sum + (positions[other] - positions[vertex]);
    return 1 / ring.size() * sum;
  }

  /// The gradient of the enclosed volume at a vertex: its normal times its share of the area.
  VXS_HOST_DEVICE Vec3 volumeGradient(Index vertex, const Vec3* positions) const {
    const Ring ring = (*this)[vertex];
    Vec3 sum;
    Vec3 before = positions[ring.last[-1]] - positions[vertex];
    for (const Index other : ring) {
      const Vec3 spoke = positions[other] - positions[vertex];
      sum = sum + cross(before, spoke);
      before = spoke;
    }
    return 1.F / 6 * sum;
  }
};

/// The side of a triangle that is opposite one of its corners.
struct FarSide {
  Index from = 0;
  Index to = 0;
};

/// Counts each vertex's triangles. With `sides`, it also lists their far sides from `starts`, in
/// any order. Runs once per triangle.
struct CollectFarSides {
  const Triangle* triangles = nullptr;
  Index* counts = nullptr;
  const Index* starts = nullptr;
  FarSide* sides = nullptr;

  VXS_HOST_DEVICE void operator()(Index triangle) const {
    const Triangle corners = triangles[triangle];
    VXS_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Index place = atomicFetchAdd(counts[corners[i]], 1);
      if (sides != nullptr)
        sides[starts[corners[i]] + place] = {corners[(i + 1) % 3], corners[(i + 2) % 3]};
    }
  }
};

/// Chains a vertex's far sides into its ring, from the lowest neighbour. Runs once per vertex.
struct OrderRing {
  const Index* starts = nullptr;
  const FarSide* sides = nullptr;
  Index* neighbours = nullptr;
  Index* openRings = nullptr;  ///< Counts the vertices whose triangles are not one closed fan.

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    const Index first = starts[vertex];
    const Index end = starts[vertex + 1];
    Index lowest = ~Index{0};
    for (Index side = first; side < end; ++side) lowest = std::min(lowest, sides[side].from);
    bool isOpen = false;
    Index at = lowest;
    for (Index place = first; place < end; ++place) {
      neighbours[place] = at;
      Index next = at;
      for (Index side = first; side < end; ++side)
        next = sides[side].from == at ? sides[side].to : next;
      isOpen |= next == at || (next == lowest) != (place + 1 == end);
      at = next;
    }
    if (isOpen) atomicFetchAdd(*openRings, 1);
  }
};

/// A vertex as the renderer reads it.
struct ShadedVertex {
  Vec3 position;
  Vec3 normal;
  std::uint32_t label = 0;
};

/// Gives each vertex its normal, and finds the bounding box of the mesh along three directions.
struct ShadeVertex {
  RingsView rings;
  const Vec3* positions = nullptr;
  const VertexSource* sources = nullptr;
  ShadedVertex* shaded = nullptr;
  Triple<Vec3> directions;
  std::uint32_t* reaches = nullptr;  ///< As sort keys, how far it reaches each way on each.

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    shaded[vertex] = {positions[vertex], normalised(rings.volumeGradient(vertex, positions)),
                      sources[vertex].label};
    VXS_UNROLL
    for (int way = 0; way < 6; ++way) {
      const float along = dot(directions[way / 2], positions[vertex]);
      raiseRarely(reaches[way], keyOf(way % 2 == 0 ? along : -along));
    }
  }
};

}  // namespace vxs::kernels
