#pragma once

#include <optional>

#include "volume/algorithms/masks.hpp"
#include "volume/compute/kernels/union_find.hpp"

namespace vxs {

enum class Connectivity { Faces, Corners };  ///< Joins 6 or 26 neighbouring voxels.

/// Makes a union-find forest of `count` singletons. Throws an `Error` if `count` exceeds 32 bits.
Scratch<kernels::Node> makeUnionFind(const ExecutionContext& context, std::int64_t count);

/// A mask of the whole volume's border, without the two faces perpendicular to `excludedAxis`.
Mask borderMask(const ExecutionContext& context, Int3 size, int excludedAxis = -1);

/// A count for each connected component. It stays in the engine's memory, because there can be one
/// component for every two voxels.
using ComponentCounts = Scratch<kernels::Count>;

/// The connected components of a mask, numbered from 0 in the order of their first voxels. The cost
/// does not depend on their shapes.
class ConnectedComponents {
 public:
  /// With `labels`, voxels of different labels are not connected. `mask` must not change.
  ConnectedComponents(const ExecutionContext& context, Mask mask, Connectivity connectivity,
                      const Voxels* labels = nullptr);

  std::int64_t count() const { return numbering().count; }
  kernels::ComponentsView view() const { return {runs(), numbering().componentOfRun.address()}; }
  bool holds(Int3 voxel) const;

  /// Counts the voxels of each component that lie in `counted`.
  ComponentCounts voxelsIn(const Mask& counted) const;
  ComponentCounts sizes() const { return voxelsIn(mask_); }
  /// Counts the voxels of each component in the current slab, without its halo.
  ComponentCounts ownSizes() const;
  /// Returns a mask of the components whose entry in `counts` is at least `least`.
  Mask withAtLeast(const ComponentCounts& counts, kernels::Count least) const;
  /// Returns a mask of the components that overlap `other`.
  Mask touching(const Mask& other) const;
  /// Returns the component of each run of voxels in slice `z`, in memory order.
  std::vector<kernels::Node> ofRunsInSlice(int z) const;

 private:
  struct Numbering {
    Scratch<kernels::Node> componentOfRun;
    std::int64_t count = 0;
  };

  /// Numbers the components on first use, and frees the forest. `touching` works without numbers.
  const Numbering& numbering() const;
  template <typename Test>
  Mask runsThatPass(const Test& test) const;
  kernels::RunsView runs() const { return {mask_.view(), starts_.view(), earlier_.view()}; }

  ExecutionContext context_;
  Mask mask_;
  Mask starts_;
  Field<kernels::Node> earlier_;
  mutable Scratch<kernels::Node> parents_;
  mutable std::optional<Numbering> numbering_;
};

/// Returns the size threshold that exactly the `count` largest components reach. To break a tie at
/// the threshold, it sets the `sizes` of the later components to 0.
kernels::Count sizeOfLargest(const ExecutionContext& context, ComponentCounts& sizes,
                             std::int64_t count);

}  // namespace vxs
