#include <tbb/enumerable_thread_specific.h>

#include <bit>

#include "volume/cpu/primitives.hpp"
#include "volume/cpu/tiles.hpp"
#include "volume/engine/median_network.hpp"

namespace vxs::cpu {
namespace {

/// Voxels along x that are filtered together: one or a few vector registers.
constexpr int kBlock = 64;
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

 private:
  Int3 size_;
  std::vector<Level> voxels_;
};

/// Stores the part of a block at `index` that lies in the tile.
void store(const Block& block, HostVolume& out, const Box& tile, Int3 index) {
  if (index.z >= tile.size.z) return;
  const Int3 voxel = tile.origin + index;
  std::copy_n(block.begin(), std::min(kBlock, tile.size.x - index.x),
              out.row(voxel.y, voxel.z) + voxel.x);
}

/// For each voxel of a block, the nine values of one plane of its window, by rank.
using SortedPlane = std::array<Block, 9>;

VXS_HOST_DEVICE void sortPlane(const PaddedTile& padded, Int3 index, SortedPlane& sorted) {
  const std::array rows{padded.at(index), padded.at(index + Int3{0, 1, 0}),
                        padded.at(index + Int3{0, 2, 0})};
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) {
    Values<Level, 9> plane;
    VXS_UNROLL
    for (int i = 0; i < 9; ++i) plane.at[i] = rows[i / 3][x + i % 3];
    VXS_UNROLL
    for (int i = 0; i < 9; i += 3) order(plane.at[i], plane.at[i + 1], plane.at[i + 2]);
    mergeTriples(plane);
    VXS_UNROLL
    for (int i = 0; i < 9; ++i) sorted[i][x] = plane.at[i];
  }
}

VXS_HOST_DEVICE Values<Level, 9> lane(const SortedPlane& sorted, int x) {
  Values<Level, 9> plane;
  VXS_UNROLL
  for (int i = 0; i < 9; ++i) plane.at[i] = sorted[i][x];
  return plane;
}

/// Radius 1 on every axis. `padded` holds an even number of the tile's slices.
VXS_VECTORISED void medianByNetwork(const PaddedTile& padded, HostVolume& out, const Box& tile) {
  std::array<SortedPlane, 4> ring;
  Block first;
  Block second;
  for (int y = 0; y < tile.size.y; ++y) {
    for (int start = 0; start < tile.size.x; start += kBlock) {
      for (int z = -2; z < tile.size.z; z += 2) {
        const auto plane = [&](int offset) -> SortedPlane& { return ring[(z + offset) % 4]; };
        sortPlane(padded, {start, y, z + 2}, plane(2));
        sortPlane(padded, {start, y, z + 3}, plane(3));
        if (z < 0) continue;
#pragma GCC ivdep
        for (int x = 0; x < kBlock; ++x) {
          const auto shared = merge(lane(plane(1), x), lane(plane(2), x));
          first[x] = medianOfBoth(shared, lane(plane(0), x));
          second[x] = medianOfBoth(shared, lane(plane(3), x));
        }
        store(first, out, tile, {start, y, z});
        store(second, out, tile, {start, y, z + 1});
      }
    }
  }
}

/// Any radius. Finds each median bit by bit, from the top, by counting the values below a guess.
/// Only the bits in which a window's values differ cost a pass. `window` holds the offset of each
/// of the window's voxels from its first.
VXS_VECTORISED Block medianByCounting(const Level* corner, std::span<const std::ptrdiff_t> window) {
  Block least;
  Block most{};
  least.fill(kMaxLevel);
  for (const std::ptrdiff_t offset : window) {
#pragma omp simd
    for (int x = 0; x < kBlock; ++x) {
      least[x] = lesser(least[x], corner[offset + x]);
      most[x] = greater(most[x], corner[offset + x]);
    }
  }
  unsigned widestSpan = 0;
  for (int x = 0; x < kBlock; ++x) widestSpan |= static_cast<unsigned>(most[x] - least[x]);

  const auto rank = static_cast<Level>(window.size() / 2);
  Block median = least;
  for (unsigned bit = std::bit_floor(widestSpan); bit != 0; bit /= 2) {
    Block guess;
    Block below{};
    for (int x = 0; x < kBlock; ++x) {
      guess[x] =
          median[x] + lesser(static_cast<Level>(bit), static_cast<Level>(most[x] - median[x]));
    }
    for (const std::ptrdiff_t offset : window) {
#pragma omp simd
      for (int x = 0; x < kBlock; ++x)
        below[x] += static_cast<Level>(corner[offset + x] < guess[x]);
    }
    for (int x = 0; x < kBlock; ++x) median[x] = below[x] <= rank ? guess[x] : median[x];
  }
  return median;
}

void medianOfAnyRadius(const PaddedTile& padded, HostVolume& out, const Box& tile, Int3 radius,
                       const Progress& progress) {
  const Int3 size = windowSize(radius);
  std::vector<std::ptrdiff_t> window;
  window.reserve(voxelCount(size));
  for (int i = 0; i < voxelCount(size); ++i) {
    window.push_back(padded.at({i % size.x, i / size.x % size.y, i / size.x / size.y}) -
                     padded.at({}));
  }
  for (int z = 0; z < tile.size.z; ++z) {
    for (int y = 0; y < tile.size.y; ++y) {
      for (int x = 0; x < tile.size.x; x += kBlock) {
        store(medianByCounting(padded.at({x, y, z}), window), out, tile, {x, y, z});
      }
    }
    progress.throwIfCancelled();
  }
}

}  // namespace

void median(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
            Progress& progress) {
  constexpr int kRows = 8;
  constexpr int kSlices = 24;
  tbb::enumerable_thread_specific<PaddedTile> scratch;
  forEachTile(box, kRows, kSlices, progress, [&](const Box& tile) {
    PaddedTile& padded = scratch.local();
    padded.load(in, {tile.origin, tile.size + Int3{0, 0, tile.size.z % 2}}, radius);
    if (radius == Int3{1, 1, 1}) {
      medianByNetwork(padded, out, tile);
    } else {
      medianOfAnyRadius(padded, out, tile, radius, progress);
    }
  });
}

}  // namespace vxs::cpu
