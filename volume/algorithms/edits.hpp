#pragma once

#include "volume/compute/engine.hpp"

// Edits to a box of a volume, at a cost proportional to the box. Null labels count as all 0.
namespace vxs {

ContentVersion versionOf(const Voxels* labels);

/// Returns a writable copy of `labels`, whose `version` the caller must set after writing. If a
/// pooled volume holds a related version, only the boxes that differ are copied.
std::shared_ptr<Voxels> copyOfLabels(Engine& engine, Int3 size, const Voxels* labels,
                                     Progress& progress);

/// A saved copy of a box of a volume, kept in the engine's memory.
class Patch {
 public:
  Patch(Engine& engine, const Voxels* voxels, const Box& box, Progress& progress);

  std::size_t bytes() const { return voxelCount(box_.size) * sizeof(Level); }
  /// Writes the saved box into `voxels` at its original position.
  void applyTo(Voxels& voxels, Progress& progress) const;
  /// The voxels of the box, x fastest.
  std::vector<Level> read() const;

 private:
  Engine* engine_;
  Box box_;
  std::shared_ptr<void> memory_;
};

}  // namespace vxs
