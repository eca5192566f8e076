#pragma once

#include "volume/algorithms/connected_components.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs {

/// A connected component of the whole volume, which may span several slabs.
struct GlobalComponent {
  std::uint64_t voxels : 63 = 0;
  bool isMarked : 1 = false;
  /// A unique key that increases with the position of the component's first voxel in the file.
  std::uint64_t order = UINT64_MAX;
};

/// The callbacks of an out-of-core step that decides on each connected component as a whole.
struct ComponentJob {
  std::function<Mask(const State& slab, const ExecutionContext& context)> select;
  Connectivity connectivity = Connectivity::Faces;
  bool readsValues = false;
  /// Returns marker voxels. A component that contains any of them has `isMarked` set.
  std::function<std::optional<Mask>(const State& slab, const ExecutionContext& context)> mark = {};
  /// `count` is called once per component, in any order, and `counted` after the last one.
  std::function<void(const GlobalComponent&)> count = {};
  std::function<void()> counted = {};
  /// Called for each slab's part of a component. Components first appear in their `order`.
  std::function<kernels::Count(const GlobalComponent&)> decision = {};
  /// Computes the slab's new labels from the result of `decision` for each of its components.
  std::function<State(const State& slab, const ExecutionContext& context,
                      const ConnectedComponents& components,
                      const std::vector<kernels::Count>& decisions)>
      apply = {};
};

/// Runs `job` in two passes. Memory use is independent of the components' number and shapes.
void streamComponents(Streamer& streamer, const ComponentJob& job);

}  // namespace vxs
