#include "ui/session/export_controller.hpp"

#include "ui/session/document_host.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::ui {
namespace {

using Notices = std::vector<std::string>;

/// Erases `labels` with a `merge` step, so that `voxelsmith-cli process` can make the same mesh.
State without(const LabelList& labels, State state, Engine& engine, Progress& progress) {
  if (labels.empty()) return state;
  state.labelStyles.clear();  // removes the locks, which would block the erasing
  Step erase(operationNamed("merge"));
  erase.set("from", labels);
  erase.set("label", Level{0});
  return erase.run(state, engine, progress);
}

}  // namespace

LabelMeshes buildExportMeshes(DocumentHost& host, const MeshOptions& options, Progress& progress) {
  LabelMeshes meshes;
  if (host.state().labels) {
    const State wanted = without(options.leftOut, host.state(), host.engine(), progress);
    meshes = meshesOf(host.engine(), wanted, progress);
  }
  host.engine().finish();  // hands the textures back before the slow CPU work
  for (auto& [label, mesh] : meshes) {
    smooth(mesh, options.smoothing, progress);
    decimate(mesh, options.share, progress);
  }
  return meshes;
}

void exportMesh(Session& session, const Path& path, const MeshOptions& options) {
  session.write(path, [path, options](DocumentHost& host, OutputFiles& files,
                                      Provenance& provenance, Progress& progress) {
    checkMeshName(path);
    ByteSink& file = files.create(path);
    const LabelMeshes meshes = buildExportMeshes(host, options, progress);
    if (meshes.empty())
      throw FileError(path, "no voxel has a visible label, so there is no surface");
    writeMeshes(meshes, host.state().grid, stylesToExport(host.state(), provenance), path, file);
    return Notices{};
  });
}

void exportTable(Session& session, const Path& path, Table table) {
  session.write(path, [path, table](DocumentHost& host, OutputFiles& files, Provenance& provenance,
                                    Progress& progress) {
    if (host.snapshot().isDownsampled()) throw Error(kApproximateStatistics);
    const State named = stateToExport(host.state(), provenance);
    ByteSink& file = files.create(path);
    if (table == Table::Measures) {
      writeMeasures(named, file);
    } else if (table == Table::Labels) {
      writeLabelTable(host.engine(), named, file, progress);
    } else {
      writeComponentTable(host.engine(), named, table == Table::ComponentsByCorners, file,
                          progress);
    }
    return Notices{};
  });
}

void saveRecipe(Session& session, const Path& path) {
  session.write(path, [path](DocumentHost& host, OutputFiles& files, Provenance& /*provenance*/,
                             Progress& /*progress*/) {
    files.create(path).writeText(formatRecipe(host.document().shownSteps()));
    return Notices{};
  });
}

void runRecipe(Session& session, const Path& path) {
  session.keep([path](DocumentHost& /*host*/, Progress& /*progress*/) { return readRecipe(path); },
               Session::tr("Run a recipe"));
}

}  // namespace vxs::ui
