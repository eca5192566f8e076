#pragma once

#include "volume/analysis/mesh/mesh.hpp"
#include "volume/compute/kernels/mesh/intersections.hpp"

namespace vxs {

/// Finds the triangles of a mesh that pass through others of their label.
class IntersectionFinder {
 public:
  /// It serves for any positions between `from` and the vertices of `mesh`, which must outlive it.
  /// `cell` is the size of a cell of its grid, and is best about three times that of a triangle.
  IntersectionFinder(const ExecutionContext& context, const EngineMesh& mesh,
                     const Scratch<Vec3>& from, Vec3 cell);

  /// Returns a flag for each vertex, which is 1 at the corners of intersecting triangles. With
  /// `moved`, it finds only the pairs that have one of those vertices.
  Scratch<std::uint8_t> find(const std::uint8_t* moved = nullptr) const;

 private:
  ExecutionContext context_;
  const EngineMesh& mesh_;
  Scratch<kernels::Bounds> bounds_;
  Scratch<kernels::Index> starts_;
  Scratch<kernels::Index> entries_;
  kernels::TriangleGridView grid_;
};

}  // namespace vxs
