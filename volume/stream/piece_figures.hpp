#pragma once

#include "volume/primitives/statistics.hpp"
#include "volume/stream/memory.hpp"
#include "volume/stream/seams.hpp"
#include "volume/stream/spill.hpp"

namespace vxs {

/// Computes the statistics of `measurePieces` from a volume or its slabs. An external merge sort in
/// a scratch file keeps memory independent of the number of connected components.
class PieceFigures {
 public:
  PieceFigures(Connectivity connectivity, ScratchFolder& scratch)
      : connectivity_(connectivity), file_(scratch) {}

  /// Returns the memory needed for slabs of `size` (`hasSeams`), or for a whole volume.
  static Memory needFor(Int3 size, bool hasSeams);

  /// Accumulates the next slab, which must have a halo of `kHaloOfSums`.
  void add(const Work& work, const State& part);
  void report(const State& whole, const FiguresConsumer& consume);

 private:
  struct Piece {
    kernels::Sums sums = {};
    std::uint64_t order = UINT64_MAX;  ///< The component's rank by its first voxel in the file.

    void add(const Piece& part);
    bool operator<(const Piece& other) const;
  };

  void finish(const Piece& piece);
  void spill();

  Connectivity connectivity_;
  SpillFile file_;
  Seams seams_;
  std::vector<Piece> open_;
  std::vector<Piece> finished_;
  std::size_t batch_ = 0;
  std::vector<SpillFile::Extent> sorted_;
  std::uint64_t nextOrder_ = 0;
};

}  // namespace vxs
