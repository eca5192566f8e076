#pragma once

#include "volume/pipeline/job_spec.hpp"
#include "volume/streaming/memory_budget.hpp"
#include "volume/streaming/mesh_store.hpp"

namespace vxs {

/// Exports `--mesh` from a whole state, or from its slabs in order.
class MeshExport {
 public:
  /// Returns the memory needed for labels that arrive in parts of this size.
  static MemoryRequirement requirementFor(Int3 part);

  /// `spareBytes` is the host memory that may be used in addition to `requirementFor`.
  MeshExport(const OutputOptions& options, const Grid& grid, std::size_t spareBytes,
             ScratchFolder& scratch);

  /// Extracts the surfaces of a state. A slab needs a halo of `MarchingCubes::kHalo`.
  void add(const ExecutionContext& context, const State& state);
  /// Any option that changes a surface needs it whole, and throws if `budget` cannot hold it.
  void write(const LabelStyles& styles, const MemoryBudget& budget, ByteSink& file,
             Progress& progress);

 private:
  MemoryRequirement requirementToRefine(std::uint64_t triangles) const;
  void refine(const LabelList& labels, Progress& progress);

  const OutputOptions& options_;
  Grid grid_;
  Engine* engine_ = nullptr;  ///< The engine of the last `add`.
  std::vector<double> thresholds_;
  MeshStore store_;
};

}  // namespace vxs
