#include "volume/algorithms/warping.hpp"

#include "volume/algorithms/fields.hpp"
#include "volume/compute/affine_map.hpp"

namespace vxs {
namespace {

/// The stages with their fields in host memory.
std::vector<kernels::WarpStage> warpStagesOf(const Transform& transform, FieldEdges edges) {
  std::vector<kernels::WarpStage> stages;
  for (const auto& [affine, field] : transform.stages()) {
    kernels::WarpStage& stage = stages.emplace_back();
    stage.after = affineMap(affine);
    if (!field) continue;
    stage.field = {field->displacements.data(), field->grid.size};
    stage.endsAtEdge = field->endsAtEdge && edges == FieldEdges::AsStored;
    stage.toField = affineMap(glm::inverse(field->grid.indexToPatient()));
  }
  return stages;
}

kernels::Warp warpBetween(const kernels::WarpStage* stages, std::size_t count, const Grid& from,
                          const Grid& to) {
  return {affineMap(from.indexToPatient()), stages, static_cast<int>(count),
          affineMap(glm::inverse(to.indexToPatient()))};
}

glm::dvec3 mapped(const auto& map, const glm::dvec3& point) {
  const kernels::Point result = map(toTriple<double>(point));
  return {result.x, result.y, result.z};
}

/// Prepares to invert a warp whose stages lie on the host. The first guess is the affine map that
/// agrees with it across the middle of `from`.
kernels::InverseWarp inverseOnHost(const kernels::Warp& warp, const Grid& from) {
  const glm::dvec3 middle = (toVector(from.size) - 1.0) / 2.0;
  glm::dmat3 slope;
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 reach = glm::dmat3(1)[axis] * (from.size[axis] / 4.0);
    slope[axis] = (mapped(warp, middle + reach) - mapped(warp, middle - reach)) / (2 * reach[axis]);
  }
  const glm::dmat4 fit = affineAbout(middle, slope, mapped(warp, middle) - middle);
  return {warp, affineMap(glm::inverse(fit)), affineMap(fit)};
}

std::vector<kernels::WarpStage> uploadFields(Engine& engine, const Transform& transform,
                                             FieldEdges edges,
                                             std::vector<Scratch<Displacement>>& fields) {
  std::vector<kernels::WarpStage> stages = warpStagesOf(transform, edges);
  for (std::size_t i = 0; i < stages.size() && !engine.isOnHost(); ++i) {
    if (const auto& field = transform.stages()[i].field)
      stages[i].field.elements = fields.emplace_back(engine, field->displacements).address();
  }
  return stages;
}

}  // namespace

LoadedTransform::LoadedTransform(Engine& engine, Transform transform, FieldEdges edges)
    : transform_(std::move(transform)),
      stages_(engine, uploadFields(engine, transform_, edges, fields_)) {}

kernels::Warp LoadedTransform::warp(const Grid& from, const Grid& to) const {
  return warpBetween(stages_.address(), stages_.count(), from, to);
}

kernels::InverseWarp LoadedTransform::inverse(const Grid& from, const Grid& to) const {
  const auto onHost = warpStagesOf(transform_, FieldEdges::Extended);
  kernels::InverseWarp result =
      inverseOnHost(warpBetween(onHost.data(), onHost.size(), from, to), from);
  result.warp = warp(from, to);
  return result;
}

double LoadedTransform::cost() const {
  return 10 * ExecutionContext::kVoxelCost * static_cast<double>(1 + stages_.count());
}

glm::dvec3 transformed(const Transform& transform, const glm::dvec3& point) {
  glm::dvec3 result = point;
  for (const kernels::WarpStage& stage : warpStagesOf(transform, FieldEdges::AsStored))
    result = mapped(stage, result);
  return result;
}

glm::dvec3 untransformed(const Transform& transform, const glm::dvec3& point) {
  if (transform.isAffine()) return glm::inverse(transform.matrix()) * glm::dvec4(point, 1);
  const auto stages = warpStagesOf(transform, FieldEdges::Extended);
  const Grid& grid = transform.stages().back().field->grid;
  const kernels::Warp warp = warpBetween(stages.data(), stages.size(), grid, grid);
  return grid.position(mapped(inverseOnHost(warp, grid), grid.index(point)));
}

VoxelsPtr jacobianOf(const ExecutionContext& context, const Transform& transform,
                     const Grid& grid) {
  const LoadedTransform loaded(context.engine, transform);
  return context.make({grid.size, Role::Intensities, VoxelType::Float32},
                      kernels::WriteJacobian{loaded.warp(grid, grid)}, nullptr, nullptr,
                      6 * loaded.cost());
}

VoxelsPtr displacementOf(const ExecutionContext& context, const LoadedTransform& transform,
                         const Grid& grid, int axis) {
  const Grid patient;
  return context.make({grid.size, Role::Intensities, VoxelType::Float32},
                      kernels::WriteDisplacement{transform.warp(grid, patient), axis}, nullptr,
                      nullptr, transform.cost());
}

std::size_t bytesOf(const Transform& transform) {
  std::size_t bytes = 0;
  for (const Transform::Stage& stage : transform.stages())
    bytes += stage.field ? voxelCount(stage.field->grid.size) * sizeof(Displacement) : 0;
  return bytes;
}

}  // namespace vxs
