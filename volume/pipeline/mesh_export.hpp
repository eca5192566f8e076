#pragma once

#include "app/common/request.hpp"
#include "volume/streaming/memory_budget.hpp"
#include "volume/streaming/mesh_store.hpp"

namespace vxs::app {

/// Exports `--mesh` from labels that arrive a few slices at a time.
class MeshOutput {
 public:
  /// Returns the host memory needed for labels that arrive in parts of this size.
  static std::size_t bytesFor(Int3 part);

  /// `spareBytes` is the host memory that may be used in addition to `bytesFor`.
  MeshOutput(const OutputOptions& options, const Grid& grid, Int3 part, std::size_t spareBytes,
             ScratchFolder& scratch);

  void append(std::span<const Level> slices, const Progress& progress);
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

}  // namespace vxs::app
