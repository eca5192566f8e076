#include "volume/pipeline/mesh_export.hpp"

#include <fmt/core.h>

namespace vxs {
namespace {

std::size_t bytesOfAPart(Int3 size) {
  return std::min<std::size_t>(voxelCount(size) / 2, 32 << 20);
}

}  // namespace

std::size_t MeshExport::bytesFor(Int3 part) {
  // Budget for two slices with a vertex at every fourth voxel, and for the growth of vectors.
  constexpr std::size_t kForAVoxelOfASlice = 32;
  return kForAVoxelOfASlice * voxelCount({part.x, part.y, 1}) + 3 * bytesOfAPart(part);
}

MeshExport::MeshExport(const OutputOptions& options, const Grid& grid, Int3 part,
                       std::size_t spareBytes, ScratchFolder& scratch)
    : options_(options),
      grid_(grid),
      bytesOfAPart_(bytesOfAPart(part)),
      marcher_(makeMarchingCubes(grid)),
      store_(scratch, spareBytes / 4) {}  // leave room for vector growth and for smoothing

void MeshExport::append(std::span<const Level> slices, const Progress& progress) {
  const std::size_t area = voxelCount({grid_.size.x, grid_.size.y, 1});
  for (; !slices.empty(); slices = slices.subspan(area)) {
    progress.throwIfCancelled();
    marcher_->add(slices.first(area));
    if (marcher_->bytes() > bytesOfAPart_) store();
  }
}

void MeshExport::addLayer(const SlicedLayer& layer, Progress& progress) {
  std::vector<Level> slice(voxelCount({grid_.size.x, grid_.size.y, 1}));
  progress.restart(grid_.size.z);
  for (int z = 0; z < grid_.size.z; ++z) {
    layer.voxels({z, 1}, std::as_writable_bytes(std::span(slice)));
    append(slice, progress);
    progress.advance(1);
  }
  marcher_->add({});
  store();
  marcher_ = makeMarchingCubes(grid_);
}

void MeshExport::store() {
  for (auto& [label, part] : marcher_->take()) store_.add(label, std::move(part));
}

void MeshExport::write(const LabelStyles& styles, const MemoryBudget& budget, ByteSink& file,
                       Progress& progress) {
  marcher_->add({});
  store();
  marcher_.reset();
  const std::vector<Level> labels = store_.surfaces().labels;
  if (labels.empty())
    throw FileError(options_.mesh, "no voxel has a label, so there is no surface");
  const bool decimates = options_.meshShare < 1;
  for (const Level label :
       decimates || options_.meshSmoothing > 0 ? labels : std::vector<Level>()) {
    const std::size_t bytesForATriangle = decimates ? 240 : 80;
    const std::uint64_t triangles = store_.trianglesOf(label);
    if (const MemoryRequirement requirement{triangles * bytesForATriangle, 0};
        !budget.holds(requirement)) {
      throw OutOfMemory(fmt::format(
          "{}: the surface of label {} has {} triangles, and {}.\nResample first, or leave that "
          "option out.",
          decimates ? "--mesh-keep" : "--mesh-smooth", numberOf(label, styles), triangles,
          budget.shortfall(requirement)));
    }
    Mesh mesh = store_.extract(label);
    smooth(mesh, options_.meshSmoothing, progress);
    decimate(mesh, options_.meshShare, progress);
    store_.add(label, {std::move(mesh)});
  }
  writeMeshes(store_.surfaces(), grid_, styles, options_.mesh, file);
}

State withoutLabels(const LabelList& labels, State state, Engine& engine, Progress& progress) {
  if (labels.empty() || state.labels.empty()) return state;
  for (auto& [label, style] : state.labelStyles) style.locked = false;
  return erasingStep(labels, state.labelStyles).run(state, engine, progress);
}

LabelMeshes buildMeshes(Engine& engine, const State& state, const MeshOptions& options,
                        Progress& progress) {
  LabelMeshes meshes =
      meshesOf(engine, withoutLabels(options.leftOut, state, engine, progress), progress);
  engine.finish();  // hands the textures back before the slow CPU work
  for (auto& [label, mesh] : meshes) {
    smooth(mesh, options.smoothing, progress);
    decimate(mesh, options.share, progress);
  }
  return meshes;
}

}  // namespace vxs
