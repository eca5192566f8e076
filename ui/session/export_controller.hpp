#pragma once

#include "ui/session/session.hpp"

#include "volume/analysis/mesh.hpp"

// Exports of meshes, tables and recipes, in the same form as `voxelsmith-cli process` writes.
namespace vxs::ui {

struct MeshOptions {
  int smoothing = 0;  ///< The number of smoothing iterations.
  double share = 1;   ///< The fraction of triangles that decimation keeps.
  LabelList leftOut = {};

  friend bool operator==(const MeshOptions&, const MeshOptions&) = default;
};

enum class Table { Labels, Components, ComponentsByCorners, Measures };

/// Extracts, smooths and decimates the labels' surfaces. Call it on the worker thread.
LabelMeshes buildExportMeshes(DocumentHost& host, const MeshOptions& options, Progress& progress);

void exportMesh(Session& session, const Path& path, const MeshOptions& options);
void exportTable(Session& session, const Path& path, Table table);
void saveRecipe(Session& session, const Path& path);
/// Appends a recipe's steps as one undo entry.
void runRecipe(Session& session, const Path& path);

}  // namespace vxs::ui
