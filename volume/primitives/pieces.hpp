#pragma once

#include "volume/primitives/masks.hpp"

namespace vxs {

enum class Connectivity { Faces, Corners };  ///< 6 or 26 neighbours.

/// `count` nodes, each a set of its own. Throws an `Error` if they cannot all be numbered.
Scratch<kernels::Node> plantForest(const Work& work, std::int64_t count);

/// The connected pieces of a mask, numbered from 0 in the order of their first voxels. The cost
/// does not depend on their shapes.
class Pieces {
 public:
  /// With `labels`, voxels of different labels are not connected. `mask` must not change.
  Pieces(const Work& work, Mask mask, Connectivity connectivity, const Voxels* labels = nullptr);

  std::int64_t count() const { return count_; }
  kernels::PiecesView view() const { return {runs(), pieceOfRun_.address()}; }

  /// How many voxels of each piece lie in `counted`.
  std::vector<kernels::Count> voxelsIn(const Mask& counted) const;
  std::vector<kernels::Count> sizes() const { return voxelsIn(mask_); }
  /// The same for the volume's faces, but for the two across `sparedAxis`.
  std::vector<kernels::Count> voxelsOnFaces(int sparedAxis = -1) const;
  /// The voxels of the pieces for whose numbers `isChosen` holds.
  Mask choose(const std::function<bool(std::size_t)>& isChosen) const;

 private:
  kernels::RunsView runs() const { return {mask_.view(), starts_.view(), earlier_.view()}; }

  Work work_;
  Mask mask_;
  Mask starts_;
  Field<kernels::Node> earlier_;
  Scratch<kernels::Node> pieceOfRun_;
  std::int64_t count_ = 0;
};

/// The numbers of the pieces, the largest first, and equal ones in their own order.
std::vector<std::size_t> largestFirst(const std::vector<kernels::Count>& sizes);

}  // namespace vxs
