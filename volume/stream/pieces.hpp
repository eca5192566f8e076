#pragma once

#include "volume/primitives/pieces.hpp"
#include "volume/stream/streamer.hpp"

namespace vxs {

/// A connected component of the whole volume, which may span several slabs.
struct WholePiece {
  std::uint64_t voxels : 63 = 0;
  bool isMarked : 1 = false;
  /// A unique key that increases with the position of the component's first voxel in the file.
  std::uint64_t order = UINT64_MAX;
};

/// The callbacks of an out-of-core step that decides on each connected component as a whole.
struct PieceWork {
  std::function<Mask(const State& slab, const Work& work)> select;
  Connectivity connectivity = Connectivity::Faces;
  bool readsValues = false;
  /// Returns marker voxels. A component that contains any of them has `isMarked` set.
  std::function<std::optional<Mask>(const State& slab, const Work& work)> mark = {};
  /// `count` is called once per component, in any order, and `counted` after the last one.
  std::function<void(const WholePiece&)> count = {};
  std::function<void()> counted = {};
  /// Called for each slab's part of a component. Components first appear in their `order`.
  std::function<kernels::Count(const WholePiece&)> fate = {};
  /// Computes the slab's new labels from the result of `fate` for each of its components.
  std::function<State(const State& slab, const Work& work, const Pieces& pieces,
                      const std::vector<kernels::Count>& fates)>
      apply = {};
};

/// Runs `job` in two passes. Memory use is independent of the components' number and shapes.
void streamPieces(Streamer& streamer, const Step& step, const PieceWork& job);

}  // namespace vxs
