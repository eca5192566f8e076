#pragma once

#include "volume/analysis/mesh/preview.hpp"

namespace vxs {

/// How the window makes meshes.
struct MeshOptions {
  SurfaceOptions surfaces = {};
  LabelList leftOut = {};

  friend bool operator==(const MeshOptions&, const MeshOptions&) = default;
};

/// Erases `labels`, even locked ones, as the step that `erasingStep` makes does.
State withoutLabels(const LabelList& labels, State state, Engine& engine, Progress& progress);

MeshPreview previewMeshes(Engine& engine, const State& state, const MeshOptions& options,
                          Progress& progress);

}  // namespace vxs
