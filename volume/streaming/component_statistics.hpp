#pragma once

#include "volume/analysis/label_statistics.hpp"
#include "volume/compute/kernels/label_sums.hpp"
#include "volume/streaming/boundary_merger.hpp"
#include "volume/streaming/memory_budget.hpp"
#include "volume/streaming/spill.hpp"

namespace vxs {

/// Computes the statistics of `measureComponents` from a volume or its slabs. An external merge
/// sort in a scratch file keeps memory independent of the number of connected components.
class ComponentStatisticsAccumulator {
 public:
  ComponentStatisticsAccumulator(Connectivity connectivity, ScratchFolder& scratch,
                                 Peak peak = Peak::Skip)
      : connectivity_(connectivity), peak_(peak), file_(scratch) {}

  /// Returns the memory needed for slabs of `size` (`hasSeams`), or for a whole volume.
  static MemoryRequirement requirementFor(Int3 size, bool hasSeams);

  /// Accumulates the next slab, which must have a halo of `haloOfSums`.
  void add(const ExecutionContext& context, const State& part);
  void report(const State& whole, const StatisticsConsumer& consume);

 private:
  struct Component {
    RegionSums sums = {};
    std::uint64_t order = UINT64_MAX;  ///< The component's rank by its first voxel in the file.

    void add(const Component& part);
    bool operator<(const Component& other) const;
  };

  /// The components of one layer that reach the end of the last slab.
  struct Frontier {
    BoundaryMerger merger;
    std::vector<Component> open;
  };

  void addLayer(const ExecutionContext& context, const State& part, const Voxels& layer,
                Frontier& frontier);
  void finish(const Component& component);
  void spill();

  Connectivity connectivity_;
  Peak peak_;
  SpillFile file_;
  std::vector<Frontier> frontiers_;
  std::vector<Component> finished_;
  std::size_t batch_ = 0;
  std::vector<SpillFile::Extent> sorted_;
  std::uint64_t nextOrder_ = 0;
};

}  // namespace vxs
