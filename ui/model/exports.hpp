#pragma once

#include "ui/model/session.hpp"

#include "volume/results/mesh.hpp"

// Results other than volumes, written as `voxelsmith-cli process` writes them, and recipes.
namespace vxs::ui {

struct MeshOptions {
  int smoothing = 0;  ///< In rounds.
  double share = 1;   ///< Of the triangles to keep.
  LabelList leftOut = {};

  friend bool operator==(const MeshOptions&, const MeshOptions&) = default;
};

enum class Table { Labels, Pieces, PiecesByCorners, Measures };

/// For the worker thread.
LabelMeshes finishedMeshes(Workshop& workshop, const MeshOptions& options, Progress& progress);

void exportMesh(Session& session, const Path& path, const MeshOptions& options);
void exportTable(Session& session, const Path& path, Table table);
void saveRecipe(Session& session, const Path& path);
/// Appends a recipe's steps, as one change.
void runRecipe(Session& session, const Path& path);

}  // namespace vxs::ui
