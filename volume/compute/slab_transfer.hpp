#pragma once

#include "volume/model/slices.hpp"

// Slab transfer for out-of-core runs: slabs are uploaded and downloaded while the engine works on
// others. The engine's thread creates and destroys these objects; one thread at a time uses each.
namespace vxs {

class Voxels;

/// GPU transfers move this many voxels at a time (at least one slice) through two pinned host
/// buffers, because pinning a whole slab takes far longer than copying it.
inline constexpr std::int64_t kStagedVoxels = 1 << 23;

/// The size of those buffers for a 16-bit volume. Floats take twice as much.
inline std::size_t stagingBytes(Int3 slab) {
  const std::int64_t portion = std::max(kStagedVoxels, voxelCount({slab.x, slab.y, 1}));
  return std::min(voxelCount(slab), 2 * portion) * sizeof(Level);
}

/// Owns one volume of an engine, and refills it with one slab after another.
class SlabUploader {
 public:
  virtual ~SlabUploader() = default;

  /// Loads `slices` of `source` into `voxels()`, which no kernel may use meanwhile. The first
  /// `shared` slices are copied from the end of `earlier` instead, which kernels may be reading.
  virtual void fill(const SliceSource& source, Slices slices, const Voxels* earlier,
                    int shared) = 0;
  virtual std::shared_ptr<Voxels> voxels() const = 0;
};

class SlabDownloader {
 public:
  virtual ~SlabDownloader() = default;

  /// Passes `slices` of `voxels` to `sink`. The engine must have finished writing the volume.
  virtual void drain(const Voxels& voxels, Slices slices, const SliceSink& sink) = 0;
};

}  // namespace vxs
