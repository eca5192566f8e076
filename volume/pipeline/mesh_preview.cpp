#include "volume/pipeline/mesh_preview.hpp"

#include "volume/ops/step.hpp"

namespace vxs {

State withoutLabels(const LabelList& labels, State state, Engine& engine, Progress& progress) {
  if (labels.empty() || state.labels.empty()) return state;
  for (auto& [label, style] : state.labelStyles) style.locked = false;
  return erasingStep(labels, state.labelStyles).run(state, engine, progress);
}

MeshPreview previewMeshes(Engine& engine, const State& state, const MeshOptions& options,
                          Progress& progress) {
  MeshPreview preview =
      previewMeshes({engine, progress}, withoutLabels(options.leftOut, state, engine, progress),
                    options.surfaces);
  engine.finish();
  return preview;
}

}  // namespace vxs
