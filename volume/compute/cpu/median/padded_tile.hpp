#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <array>
#include <vector>

#include "volume/core/tiles.hpp"
#include "volume/model/host_volume.hpp"

namespace vxs::cpu {

/// The number of voxels along x that are filtered together, in one or a few vector registers.
inline constexpr int kBlock = 64;
using Block = std::array<Level, kBlock>;

/// A copy of a tile with its halo, and with rows padded to whole blocks, so that the filters need
/// no test for an edge.
class PaddedTile {
 public:
  void load(const HostVolume& in, const Box& tile, Int3 radius) {
    size_ = Int3{ceilDiv(tile.size.x, kBlock) * kBlock, tile.size.y, tile.size.z} + radius + radius;
    voxels_.resize(voxelCount(size_));
    const Int3 corner = tile.origin - radius;
    const int firstX = std::max(corner.x, 0);
    const int endX = std::min(corner.x + size_.x, in.size().x);
    Level* next = voxels_.data();
    for (int z = 0; z < size_.z; ++z) {
      for (int y = 0; y < size_.y; ++y) {
        const Level* row = in.nearestRow(corner.y + y, corner.z + z);
        next = std::fill_n(next, firstX - corner.x, row[firstX]);
        next = std::copy(row + firstX, row + endX, next);
        next = std::fill_n(next, corner.x + size_.x - endX, row[endX - 1]);
      }
    }
  }

  /// `at(index)` is the first voxel of the window around the tile's voxel `index`.
  const Level* at(Int3 index) const { return voxels_.data() + linearIndex(index, size_); }
  std::ptrdiff_t pitch() const { return size_.x; }
  std::span<Level> voxels() { return voxels_; }

 private:
  Int3 size_;
  std::vector<Level> voxels_;
};

/// Stores the part of a block at `index` that lies in the tile.
inline void store(const Block& block, HostVolume& out, const Box& tile, Int3 index) {
  if (index.z >= tile.size.z) return;
  const Int3 voxel = tile.origin + index;
  std::copy_n(block.begin(), std::min(kBlock, tile.size.x - index.x),
              out.row(voxel.y, voxel.z) + voxel.x);
}

/// Calls `visit(index)` for every `kBlock` voxels along x, with `index` relative to the tile.
template <typename Visit>
void forEachBlock(const Box& tile, const Visit& visit) {
  for (int z = 0; z < tile.size.z; ++z) {
    for (int y = 0; y < tile.size.y; ++y) {
      for (int x = 0; x < tile.size.x; x += kBlock) visit(Int3{x, y, z});
    }
  }
}

/// Calls `body(padded, tile)` on all cores. `padded` is filled up to an even number of slices.
template <typename Function>
void forEachPaddedTile(const HostVolume& in, Int3 radius, const Box& box, Progress& progress,
                       const Function& body) {
  constexpr int kRows = 8;
  constexpr int kSlices = 36;
  tbb::enumerable_thread_specific<PaddedTile> scratch;
  forEachTile(box, kRows, kSlices, progress, [&](const Box& tile) {
    PaddedTile& padded = scratch.local();
    padded.load(in, {tile.origin, tile.size + Int3{0, 0, tile.size.z % 2}}, radius);
    body(padded, tile);
  });
}

}  // namespace vxs::cpu
