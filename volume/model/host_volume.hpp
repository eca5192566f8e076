#pragma once

#include <memory>
#include <span>

#include "volume/core/box.hpp"
#include "volume/model/values.hpp"

namespace vxs {

/// Allocates voxel memory, on huge pages if large. Free it with `std::free`. Null on failure.
void* allocateAligned(std::size_t bytes);

/// Pre-faults the memory, one huge page per core, overwriting some of the grey levels. Otherwise
/// cores that first touch the same huge page together would each clear one.
void prefaultPages(std::span<Level> levels);

/// Copies between equally long spans in parallel, as one core cannot saturate memory bandwidth.
void copyLevels(std::span<const Level> from, std::span<Level> to);

/// A dense array of grey levels in host memory, x fastest.
class HostVolume {
 public:
  /// The voxels start uninitialised. Throws `OutOfMemory`.
  explicit HostVolume(Int3 size);

  Int3 size() const { return size_; }
  std::span<Level> voxels() { return slices({0, size_.z}); }
  std::span<const Level> voxels() const { return slices({0, size_.z}); }
  std::span<Level> slices(Slices range) { return {row(0, range.first), length(range)}; }
  std::span<const Level> slices(Slices range) const { return {row(0, range.first), length(range)}; }
  Level* row(int y, int z) { return voxels_.get() + linearIndex({0, y, z}, size_); }
  const Level* row(int y, int z) const { return voxels_.get() + linearIndex({0, y, z}, size_); }
  /// The row nearest to `y`, `z`, which may lie outside the volume.
  const Level* nearestRow(int y, int z) const {
    return row(clampIndex(y, size_.y), clampIndex(z, size_.z));
  }

 private:
  struct Free {
    void operator()(Level* voxels) const;
  };

  std::size_t length(Slices range) const {
    return static_cast<std::size_t>(voxelCount(boxOf(range, size_).size));
  }

  Int3 size_;
  std::unique_ptr<Level, Free> voxels_;
};

}  // namespace vxs
