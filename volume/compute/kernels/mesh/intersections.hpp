#pragma once

#include "volume/compute/kernels/mesh/mesh.hpp"

// Finds the triangles that pass through others of their label, by a hashed grid of bounding boxes.
namespace vxs::kernels {

struct Bounds {
  Vec3 low;
  Vec3 high;

  VXS_HOST_DEVICE static Vec3 lower(Vec3 a, Vec3 b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
  }
  VXS_HOST_DEVICE Bounds with(Vec3 point) const {
    return {lower(low, point),
            {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)}};
  }
  VXS_HOST_DEVICE bool meets(const Bounds& other) const {
    // One comparison, as six branches would be unpredictable.
    const Vec3 gaps = lower(high - other.low, other.high - low);
    return std::min({gaps.x, gaps.y, gaps.z}) >= 0;
  }
};

struct TriangleGridView {
  const Triangle* triangles = nullptr;
  Bounds* bounds = nullptr;
  Vec3 cellsPerVoxel;
  Index bucketMask = 0;     ///< The number of buckets is a power of two, one more than this.
  Index* starts = nullptr;  ///< For each bucket, and one more.
  Index* entries = nullptr;

  VXS_HOST_DEVICE Int3 cellOf(Vec3 point) const {
    constexpr float kMargin = 64;  // keeps the cells of the vertices outside the volume positive
    return {static_cast<int>(point.x * cellsPerVoxel.x + kMargin),
            static_cast<int>(point.y * cellsPerVoxel.y + kMargin),
            static_cast<int>(point.z * cellsPerVoxel.z + kMargin)};
  }

  /// Calls `visit(cell, bucket)` for each cell that `box` touches.
  template <typename Visit>
  VXS_HOST_DEVICE void forEachCell(const Bounds& box, const Visit& visit) const {
    const Int3 first = cellOf(box.low);
    const Int3 last = cellOf(box.high);
    for (int z = first.z; z <= last.z; ++z) {
      for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x)
          visit(Int3{x, y, z}, (x + y * 73856093U + z * 83492791U) & bucketMask);
      }
    }
  }
};

/// Bounds a triangle wherever its vertices lie between `from` and `to`, and counts it in its
/// buckets. Runs once per triangle.
struct BoundTriangle {
  TriangleGridView grid;
  const Vec3* from = nullptr;
  const Vec3* to = nullptr;

  VXS_HOST_DEVICE void operator()(Index triangle) const {
    const Triangle corners = grid.triangles[triangle];
    Bounds box{from[corners[0]], from[corners[0]]};
    for (const Index corner : corners) box = box.with(from[corner]).with(to[corner]);
    grid.bounds[triangle] = box;
    grid.forEachCell(box,
                     [&](Int3 /*cell*/, Index bucket) { atomicFetchAdd(grid.starts[bucket], 1); });
  }
};

struct FileTriangle {
  TriangleGridView grid;
  Index* filled = nullptr;  ///< The entries so far in each bucket.

  VXS_HOST_DEVICE void operator()(Index triangle) const {
    grid.forEachCell(grid.bounds[triangle], [&](Int3 /*cell*/, Index bucket) {
      grid.entries[grid.starts[bucket] + atomicFetchAdd(filled[bucket], 1)] = triangle;
    });
  }
};

/// Flags the corners of triangles that intersect. Runs once per triangle.
struct FlagIntersections {
  TriangleGridView grid;
  const Vec3* positions = nullptr;
  const VertexSource* sources = nullptr;
  /// Only triangles with one of these vertices are tested. Null stands for all.
  const std::uint8_t* moved = nullptr;
  std::uint8_t* flagged = nullptr;

  VXS_HOST_DEVICE static bool has(const Triangle& triangle, Index vertex) {
    return triangle[0] == vertex || triangle[1] == vertex || triangle[2] == vertex;
  }

  /// Whether an edge of `needle` that has no corner of `face` passes through `face`.
  VXS_HOST_DEVICE bool isPierced(const Triangle& face, const Triangle& needle) const {
    const Vec3 origin = positions[face[0]];
    const Vec3 u = positions[face[1]] - origin;
    const Vec3 v = positions[face[2]] - origin;
    const Vec3 normal = cross(u, v);
    VXS_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (has(face, needle[i]) || has(face, needle[(i + 1) % 3])) continue;
      const Vec3 from = positions[needle[i]] - origin;
      const Vec3 to = positions[needle[(i + 1) % 3]] - origin;
      const float above = dot(normal, from);
      const float below = dot(normal, to);
      if (above == below || std::min(above, below) > 0 || std::max(above, below) < 0) continue;
      const Vec3 point = from + above / (above - below) * (to - from);
      const float alongV = dot(cross(u, point), normal);
      const float alongU = dot(cross(point, v), normal);
      if (alongU >= 0 && alongV >= 0 && alongU + alongV <= dot(normal, normal)) return true;
    }
    return false;
  }

  VXS_HOST_DEVICE void test(const Triangle& own, const Triangle& other) const {
    const int shared = int{has(own, other[0])} + int{has(own, other[1])} + int{has(own, other[2])};
    if (shared > 1 || sources[own[0]].label != sources[other[0]].label ||
        !(isPierced(own, other) || isPierced(other, own)))
      return;
    VXS_UNROLL
    for (int i = 0; i < 3; ++i) {
      atomicStore<std::uint8_t>(flagged[own[i]], 1);
      atomicStore<std::uint8_t>(flagged[other[i]], 1);
    }
  }

  VXS_HOST_DEVICE void operator()(Index triangle) const {
    const Triangle own = grid.triangles[triangle];
    if (moved != nullptr && (moved[own[0]] | moved[own[1]] | moved[own[2]]) == 0) return;
    const Bounds box = grid.bounds[triangle];
    const Index lowest = moved != nullptr ? 0 : triangle + 1;
    grid.forEachCell(box, [&](Int3 cell, Index bucket) {
      for (Index entry = grid.starts[bucket]; entry < grid.starts[bucket + 1]; ++entry) {
        const Index other = grid.entries[entry];
        if (other < lowest || !box.meets(grid.bounds[other])) continue;
        // Two boxes may share several cells. Only the first of those tests the pair.
        if (grid.cellOf(Bounds{{}, box.low}.with(grid.bounds[other].low).high) == cell)
          test(own, grid.triangles[other]);
      }
    });
  }
};

/// Moves each flagged vertex halfway back to where it started, and the last time all the way. It
/// leaves the flags of the vertices that moved. Runs once per vertex.
struct Retreat {
  static constexpr int kSteps = 4;

  const Vec3* starts = nullptr;
  Vec3* positions = nullptr;
  std::uint8_t* retreats = nullptr;  ///< How often each vertex has retreated.
  std::uint8_t* flagged = nullptr;
  Index* hasMoved = nullptr;

  VXS_HOST_DEVICE void operator()(Index vertex) const {
    if (flagged[vertex] == 0) return;
    if (retreats[vertex] == kSteps) {
      flagged[vertex] = 0;
      return;
    }
    positions[vertex] =
        ++retreats[vertex] < kSteps ? 0.5F * (positions[vertex] + starts[vertex]) : starts[vertex];
    atomicStore(*hasMoved, Index{1});
  }
};

}  // namespace vxs::kernels
