#include "volume/analysis/mesh/preview.hpp"

#include <glm/matrix.hpp>
#include "volume/algorithms/fields.hpp"
#include "volume/analysis/mesh/decimation.hpp"
#include "volume/analysis/mesh/marching_cubes.hpp"
#include "volume/analysis/mesh/smoothing.hpp"

namespace vxs {
namespace {

EngineMesh decimatedOnHost(const ExecutionContext& context, const EngineMesh& mesh, double share,
                           const Grid& grid) {
  std::map<Level, MeshPart> parts = splitByLabel({mesh.read()});
  decimate(parts, share, grid.spacing, context.progress);
  Mesh all;
  for (const auto& [label, part] : parts) append(all, part.mesh);
  return {context.engine, all};
}

void addToPreview(const ExecutionContext& context, const EngineMesh& mesh, MeshPreview& preview) {
  const Grid& grid = preview.grid;
  const Rings rings(context, mesh);
  const Shells shells(context, rings, mesh.vertices);
  const Scratch<kernels::ShadedVertex> shaded(context.engine, mesh.vertices.count());
  const auto reaches = Scratch<std::uint32_t>::zeroed(context.engine, 6);
  const glm::dmat3 rows = glm::transpose(glm::dmat3(grid.indexToPatient()));
  runOnEach(context, shaded.count(),
            kernels::ShadeVertex{
                rings.view(),
                mesh.vertices.address(),
                mesh.sources.address(),
                shaded.address(),
                {toTriple<float>(rows[0]), toTriple<float>(rows[1]), toTriple<float>(rows[2])},
                reaches.address()});
  preview.parts.push_back({shaded, mesh.triangles});

  MeshReport& report = preview.report;
  report.triangles += mesh.triangles.count();
  report.shells += shells.count();
  report.volume += shells.volume() * grid.spacing.x * grid.spacing.y * grid.spacing.z;
  report.isWatertight &= rings.isWatertight();
  for (int way = 0; const std::uint32_t key : reaches.read()) {
    const int axis = way / 2;
    const double reach =
        grid.origin[axis] + (way++ % 2 == 0 ? 1.0 : -1.0) * kernels::floatOfKey(key);
    report.low[axis] = std::min(report.low[axis], reach);
    report.high[axis] = std::max(report.high[axis], reach);
  }
}

}  // namespace

MeshPreview previewMeshes(const ExecutionContext& context, const State& state,
                          const SurfaceOptions& options) {
  MeshPreview preview{state.labelGrid()};
  for (const Layer& layer : state.labels.layers) {
    const MarchingCubes cubes(context, state, layer, options.surface == MeshSurface::Smooth);
    cubes.forEachPart(INT64_MAX, [&](const EngineMesh& mesh, std::size_t /*repeated*/) {
      context.engine.finish();  // hands the textures back to the views
      smooth(context, mesh, options, storedThresholds(state));
      addToPreview(
          context,
          options.decimates() ? decimatedOnHost(context, mesh, options.share, preview.grid) : mesh,
          preview);
    });
  }
  return preview;
}

}  // namespace vxs
