#pragma once

#include "volume/algorithms/connected_components.hpp"
#include "volume/compute/kernels/union_find.hpp"

namespace vxs {

/// Merges connected components across the boundaries (seams) of consecutive slabs by union-find. It
/// remembers one slice, so its memory does not grow with the number of slabs.
///
/// A slab is labelled together with the next slab's first slice. Two slabs thus share a slice, and
/// components with a common voxel in that slice are the same, under either connectivity.
class BoundaryMerger {
 public:
  using Node = kernels::Node;

  /// The union-find sets that join a slab's boundary components to those of earlier slabs. The
  /// first `open` sets continue into the next slab, and the others are complete.
  struct BoundaryMerges {
    std::vector<Node> components;  ///< The components on a slab boundary, in ascending order.
    std::vector<Node> setOfComponent;
    std::vector<Node> setOfOpen;  ///< The new union-find set of each set from the previous slab.
    Node open = 0;
    Node sets = 0;
  };

  /// Bounds the memory of this class and its `BoundaryMerges`, for slices with `runs` runs of
  /// voxels.
  static std::size_t bytesFor(std::int64_t runs) { return 14 * sizeof(Node) * runs; }

  /// Labels the components of `mask` in the slab without its halo, plus the next slice.
  static ConnectedComponents componentsOf(const ExecutionContext& context, Mask mask,
                                          Connectivity connectivity,
                                          const Voxels* labels = nullptr);
  BoundaryMerges join(const ConnectedComponents& components, const ExecutionContext& context);

 private:
  std::vector<Node> setOfRun_;  ///< The union-find set of each voxel run on the last boundary.
  Node open_ = 0;
};

}  // namespace vxs
