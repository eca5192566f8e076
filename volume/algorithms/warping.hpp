#pragma once

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/warp.hpp"

namespace vxs {

/// Whether each field keeps its own rule outside its grid, or goes on there so that it is
/// continuous.
enum class FieldEdges { AsStored, Extended };

/// A transform in an engine's memory. What it returns is valid while it lives.
class LoadedTransform {
 public:
  LoadedTransform(Engine& engine, Transform transform, FieldEdges edges = FieldEdges::AsStored);

  /// Maps voxel indices of `from`, in the fixed space, to those of `to`.
  kernels::Warp warp(const Grid& from, const Grid& to) const;
  kernels::InverseWarp inverse(const Grid& from, const Grid& to) const;
  /// The rough instruction count for one point.
  double cost() const;

 private:
  Transform transform_;
  std::vector<Scratch<Displacement>> fields_;
  Scratch<kernels::WarpStage> stages_;
};

// These two work on the host, one point at a time.
glm::dvec3 transformed(const Transform& transform, const glm::dvec3& point);
glm::dvec3 untransformed(const Transform& transform, const glm::dvec3& point);

/// The Jacobian determinant of the transform at each voxel of `grid`, as floats.
VoxelsPtr jacobianOf(const ExecutionContext& context, const Transform& transform, const Grid& grid);
/// One LPS component of the transform's displacement at each voxel of `grid`, as floats.
VoxelsPtr displacementOf(const ExecutionContext& context, const LoadedTransform& transform,
                         const Grid& grid, int axis);

/// The bytes of a transform's fields.
std::size_t bytesOf(const Transform& transform);

}  // namespace vxs
