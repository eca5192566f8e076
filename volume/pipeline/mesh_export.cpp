#include "volume/pipeline/mesh_export.hpp"

#include <fmt/core.h>
#include "volume/analysis/mesh/decimation.hpp"
#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/mesh/smoothing.hpp"

namespace vxs {
namespace {

/// The cubes that are extracted at once. It is at least two layers with a cube at every fourth
/// voxel.
std::int64_t cubesOfAPart(Int3 size) {
  return std::max(voxelCount({size.x, size.y, 1}) / 2,
                  std::min<std::int64_t>(voxelCount(size) / 256, 1 << 18));
}

const char* costliestOption(const SurfaceOptions& options) {
  if (options.decimates()) return "--mesh-keep";
  return options.smoothing > 0 ? "--mesh-smooth" : "--mesh-surface smooth";
}

}  // namespace

MemoryRequirement MeshExport::requirementFor(Int3 part) {
  const std::size_t bytes = cubesOfAPart(part) * MarchingCubes::kBytesOfACube;
  return {bytes, bytes / 2 + MarchingCubes::bytesFor(part)};
}

MeshExport::MeshExport(const OutputOptions& options, const Grid& grid, std::size_t spareBytes,
                       ScratchFolder& scratch)
    : options_(options),
      grid_(grid),
      store_(scratch, spareBytes / 4) {}  // leave room for vector growth and for smoothing

void MeshExport::add(const ExecutionContext& context, const State& state) {
  engine_ = &context.engine;
  thresholds_ = storedThresholds(state);
  Progress unreported(&context.progress);
  for (const Layer& layer : state.labels.layers) {
    const MarchingCubes cubes({context.engine, unreported, context.slab}, state, layer,
                              options_.surfaces.surface == MeshSurface::Smooth);
    cubes.forEachPart(cubesOfAPart(layer.voxels->size()) / 2,
                      [&](const EngineMesh& mesh, std::size_t repeated) {
                        for (auto& [label, part] : splitByLabel({mesh.read(), repeated}))
                          store_.add(label, std::move(part));
                      });
  }
}

MemoryRequirement MeshExport::requirementToRefine(std::uint64_t triangles) const {
  const SurfaceOptions& options = options_.surfaces;
  if (options.decimates() && engine_->isOnHost()) return {triangles * 200, 0};
  return {triangles * (options.decimates() ? 200 : 48),
          options.movesVertices() ? triangles * 120 : 0};
}

void MeshExport::refine(const LabelList& labels, Progress& progress) {
  Mesh whole;
  for (const Level label : labels) store_.moveInto(whole, label);
  if (options_.surfaces.movesVertices()) {
    const EngineMesh held(*engine_, whole);
    smooth({*engine_, progress}, held, options_.surfaces, thresholds_);
    whole.vertices = held.vertices.read();
  }
  std::map<Level, MeshPart> parts = splitByLabel({std::move(whole)});
  decimate(parts, options_.surfaces.share, grid_.spacing, progress);
  for (auto& [label, part] : parts) store_.add(label, std::move(part));
}

void MeshExport::write(const LabelStyles& styles, const MemoryBudget& budget, ByteSink& file,
                       Progress& progress) {
  auto labels = store_.surfaces().labels;
  if (labels.empty())
    throw FileError(options_.mesh, "no voxel has a label, so there is no surface");
  engine_->finish();  // hands the textures back before the slow work
  if (!options_.surfaces.needsWholeSurfaces()) labels.clear();
  // Small surfaces are refined together, which saves launches and does not change them.
  constexpr std::uint64_t kTrianglesOfABatch = 1 << 20;
  LabelList batch;
  for (std::uint64_t triangles = 0; const auto& [label, counts] : labels) {
    if (const MemoryRequirement requirement = requirementToRefine(counts.triangles);
        !budget.holds(requirement)) {
      throw OutOfMemory(
          fmt::format("{}: the surface of label {} has {} triangles, and {}.\nResample first, or "
                      "leave that option out.",
                      costliestOption(options_.surfaces), numberOf(label, styles), counts.triangles,
                      budget.shortfall(requirement)));
    }
    triangles += counts.triangles;
    if (!batch.empty() &&
        (triangles > kTrianglesOfABatch || !budget.holds(requirementToRefine(triangles)))) {
      refine(std::exchange(batch, {}), progress);
      triangles = counts.triangles;
    }
    batch.push_back(label);
  }
  if (!batch.empty()) refine(batch, progress);

  const Surfaces surfaces = store_.surfaces();
  const MeshFormat& format = meshFormatOf(options_.mesh);
  if (const MemoryRequirement requirement{surfaces.total().triangles * format.bytesOfATriangle, 0};
      !budget.holds(requirement)) {
    throw OutOfMemory(fmt::format(
        "{} is compressed in memory, and a mesh of {} triangles {}.\nWrite .stl or .ply instead.",
        format.name, surfaces.total().triangles, budget.shortfall(requirement)));
  }
  writeMeshes(surfaces, grid_, styles, options_.mesh, file);
}

}  // namespace vxs
