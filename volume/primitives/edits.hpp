#pragma once

#include "volume/engine/engine.hpp"

// Changes to a box of a volume, at the cost of that box. Labels that are null count as all 0.
namespace vxs {

Edition editionOf(const Voxels* labels);

/// A volume that holds the same as `labels`, to be written and then given its edition. Where a free
/// volume holds a related edition, only the boxes in which they differ are copied.
std::shared_ptr<Voxels> copyOfLabels(Engine& engine, Int3 size, const Voxels* labels,
                                     Progress& progress);

/// What a box of a volume held, in the engine's memory.
class Patch {
 public:
  Patch(Engine& engine, const Voxels* voxels, const Box& box, Progress& progress);

  std::size_t bytes() const { return voxelCount(box_.size) * sizeof(Level); }
  /// Writes it back.
  void applyTo(Voxels& voxels, Progress& progress) const;
  /// The voxels of the box, x fastest.
  std::vector<Level> read() const;

 private:
  Engine* engine_;
  Box box_;
  std::shared_ptr<void> memory_;
};

}  // namespace vxs
