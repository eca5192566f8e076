#pragma once

#include "volume/pipeline/job_spec.hpp"
#include "volume/streaming/memory_budget.hpp"
#include "volume/streaming/mesh_store.hpp"

namespace vxs {

/// How the window makes meshes.
struct MeshOptions {
  int smoothing = 0;  ///< The number of smoothing iterations.
  double share = 1;   ///< The fraction of triangles that decimation keeps.
  LabelList leftOut = {};

  friend bool operator==(const MeshOptions&, const MeshOptions&) = default;
};

/// Erases `labels`, even locked ones, as the step that `erasingStep` makes does.
State withoutLabels(const LabelList& labels, State state, Engine& engine, Progress& progress);

/// Extracts, smooths and decimates the labels' surfaces in memory, for a preview of their export.
LabelMeshes buildMeshes(Engine& engine, const State& state, const MeshOptions& options,
                        Progress& progress);

/// Exports `--mesh` from labels that arrive a few slices at a time.
class MeshExport {
 public:
  /// Returns the host memory needed for labels that arrive in parts of this size.
  static std::size_t bytesFor(Int3 part);

  /// `spareBytes` is the host memory that may be used in addition to `bytesFor`.
  MeshExport(const OutputOptions& options, const Grid& grid, Int3 part, std::size_t spareBytes,
             ScratchFolder& scratch);

  void append(std::span<const Level> slices, const Progress& progress);
  /// Adds a whole layer, in place of `append`. No other layer may hold its labels.
  void addLayer(const SlicedLayer& layer, Progress& progress);
  /// Smoothing and decimation need a label's whole surface, and throw if `budget` cannot hold it.
  void write(const LabelStyles& styles, const MemoryBudget& budget, ByteSink& file,
             Progress& progress);

 private:
  void store();

  const OutputOptions& options_;
  Grid grid_;
  std::size_t bytesOfAPart_;
  std::unique_ptr<MarchingCubes> marcher_;
  MeshStore store_;
};

}  // namespace vxs
