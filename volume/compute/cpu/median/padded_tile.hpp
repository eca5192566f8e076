#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <array>
#include <vector>

#include "volume/compute/kernels/access.hpp"
#include "volume/core/tiles.hpp"
#include "volume/model/host_volume.hpp"

namespace vxs::cpu {

/// The number of voxels along x that are filtered together, in one or a few vector registers.
inline constexpr int kBlock = 64;

/// The filters compare unsigned sort keys. A grey level is its own key.
template <typename Voxel>
using KeyOf = std::conditional_t<std::is_floating_point_v<Voxel>, std::uint32_t, Level>;

template <typename Key>
using Block = std::array<Key, kBlock>;

/// A copy of a tile with its halo, and with rows padded to whole blocks, so that the filters need
/// no test for an edge.
template <typename Key>
class PaddedTile {
 public:
  void load(const HostVolume& in, const Box& tile, Int3 radius) {
    size_ = Int3{ceilDiv(tile.size.x, kBlock) * kBlock, tile.size.y, tile.size.z} + radius + radius;
    voxels_.resize(voxelCount(size_));
    const Int3 corner = tile.origin - radius;
    const int firstX = std::max(corner.x, 0);
    const int endX = std::min(corner.x + size_.x, in.size().x);
    Key* next = voxels_.data();
    for (int z = 0; z < size_.z; ++z) {
      for (int y = 0; y < size_.y; ++y) {
        Key* const inside = next + (firstX - corner.x);
        Key* const insideEnd =
            copyKeys(in, {firstX, corner.y + y, corner.z + z}, endX - firstX, inside);
        std::fill(next, inside, *inside);
        next += size_.x;
        std::fill(insideEnd, next, insideEnd[-1]);
      }
    }
  }

  /// `at(index)` is the first voxel of the window around the tile's voxel `index`.
  const Key* at(Int3 index) const { return voxels_.data() + linearIndex(index, size_); }
  std::ptrdiff_t pitch() const { return size_.x; }
  std::span<Key> voxels() { return voxels_; }

 private:
  static Key* copyKeys(const HostVolume& in, Int3 first, int count, Key* keys) {
    if constexpr (std::is_same_v<Key, Level>) {
      return std::copy_n(in.nearestRow(first.y, first.z) + first.x, count, keys);
    } else {
      const float* row = in.nearestRow<float>(first.y, first.z) + first.x;
      return std::transform(row, row + count, keys,
                            [](float value) { return kernels::keyOf(value); });
    }
  }

  Int3 size_;
  std::vector<Key> voxels_;
};

/// Stores the part of a block at `index` that lies in the tile.
template <typename Key>
void store(const Block<Key>& block, HostVolume& out, const Box& tile, Int3 index) {
  if (index.z >= tile.size.z) return;
  const Int3 voxel = tile.origin + index;
  const int count = std::min(kBlock, tile.size.x - index.x);
  if constexpr (std::is_same_v<Key, Level>) {
    std::copy_n(block.begin(), count, out.row(voxel.y, voxel.z) + voxel.x);
  } else {
    std::transform(block.begin(), block.begin() + count, out.row<float>(voxel.y, voxel.z) + voxel.x,
                   [](Key key) { return kernels::floatOfKey(key); });
  }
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
template <typename Key, typename Function>
void forEachPaddedTile(const HostVolume& in, Int3 radius, const Box& box, Progress& progress,
                       const Function& body) {
  constexpr int kRows = 8;
  constexpr int kSlices = 36;
  tbb::enumerable_thread_specific<PaddedTile<Key>> scratch;
  forEachTile(box, kRows, kSlices, progress, [&](const Box& tile) {
    PaddedTile<Key>& padded = scratch.local();
    padded.load(in, {tile.origin, tile.size + Int3{0, 0, tile.size.z % 2}}, radius);
    body(padded, tile);
  });
}

}  // namespace vxs::cpu
