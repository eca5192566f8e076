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

/// A level less `kCentre`. Before AVX-512, only signed lanes compare in one instruction.
using Centred = std::int16_t;
constexpr int kCentre = 1 << 15;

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

  /// Gives each voxel the bits of its `Centred` level.
  void centre() {
    for (Level& voxel : voxels_) voxel = static_cast<Level>(voxel - kCentre);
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

/// For each voxel of a block, `Count` values by rank.
template <int Count>
struct Ranked {
  std::array<Block, Count> ranks;

  /// Of every `Stride`th rank from `First`.
  template <int First = 0, int Stride = 1>
  VXS_HOST_DEVICE auto lane(int x) const {
    Values<Level, Count / Stride> values;
#pragma GCC unroll 64
    for (int i = 0; i < Count / Stride; ++i) values.at[i] = ranks[First + Stride * i][x];
    return values;
  }
  VXS_HOST_DEVICE void setLane(int x, const Values<Level, Count>& values) {
#pragma GCC unroll 64
    for (int i = 0; i < Count; ++i) ranks[i][x] = values.at[i];
  }
};

/// The nine values of one plane of a window.
using SortedPlane = Ranked<9>;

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
    sorted.setLane(x, plane);
  }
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
          const auto shared = merge(plane(1).lane(x), plane(2).lane(x));
          first[x] = medianOfBoth(shared, plane(0).lane(x));
          second[x] = medianOfBoth(shared, plane(3).lane(x));
        }
        store(first, out, tile, {start, y, z});
        store(second, out, tile, {start, y, z + 1});
      }
    }
  }
}

constexpr int kWideSide = 5;
constexpr int kWidePlane = kWideSide * kWideSide;

using WidePlane = Ranked<kWidePlane>;
using TwoPlanes = Ranked<2 * kWidePlane>;

VXS_VECTORISED void sortWidePlane(const Level* corner, std::ptrdiff_t pitch, WidePlane& out) {
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) {
    Values<Level, kWidePlane> plane;
    VXS_UNROLL
    for (int i = 0; i < kWidePlane; ++i)
      plane.at[i] = corner[i / kWideSide * pitch + i % kWideSide + x];
    out.setLane(x, sorted(plane));
  }
}

VXS_VECTORISED void mergePlanes(const WidePlane& a, const WidePlane& b, TwoPlanes& out) {
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) out.setLane(x, merge(a.lane(x), b.lane(x)));
}

/// The medians of two windows, which have `a` and `b` in common and one of `own` each.
VXS_VECTORISED std::array<Block, 2> mediansOfTwoWindows(const TwoPlanes& a, const TwoPlanes& b,
                                                        std::array<const WidePlane*, 2> own) {
  // Of the 100 common values, only these ranks can be a median. They are the last stage of `merge`.
  constexpr int kFirstRank = 37;
  constexpr int kRanks = kWidePlane + 1;
  std::array<Block, 2> medians;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) {
    const auto even = merge(a.lane<0, 2>(x), b.lane<0, 2>(x));
    const auto odd = merge(a.lane<1, 2>(x), b.lane<1, 2>(x));
    Values<Level, kRanks> middle;
    VXS_UNROLL
    for (int i = 0; i < kRanks; i += 2) {
      middle.at[i] = odd.at[(kFirstRank + i) / 2];
      middle.at[i + 1] = even.at[(kFirstRank + i) / 2 + 1];
      order(middle.at[i], middle.at[i + 1]);
    }
    medians[0][x] = medianOfBoth(middle, own[0]->lane(x));
    medians[1][x] = medianOfBoth(middle, own[1]->lane(x));
  }
  return medians;
}

/// Radius 2 on every axis, two slices at a time. Each plane of 25 is sorted once, and each pair of
/// planes merged once. `padded` holds an even number of the tile's slices.
void medianByWideNetwork(const PaddedTile& padded, HostVolume& out, const Box& tile) {
  const std::ptrdiff_t pitch = padded.at({0, 1, 0}) - padded.at({});
  std::array<WidePlane, kWideSide + 1> planes;
  std::array<TwoPlanes, 2> pairs;
  const auto plane = [&](int z) -> WidePlane& { return planes[z % planes.size()]; };
  for (int y = 0; y < tile.size.y; ++y) {
    for (int x = 0; x < tile.size.x; x += kBlock) {
      for (int z = -4; z < tile.size.z; z += 2) {
        for (const int next : {z + 4, z + 5})
          sortWidePlane(padded.at({x, y, next}), pitch, plane(next));
        if (z < -2) continue;
        mergePlanes(plane(z + 3), plane(z + 4), pairs[(z + 2) / 2 % 2]);
        if (z < 0) continue;
        const auto medians = mediansOfTwoWindows(pairs[0], pairs[1], {&plane(z), &plane(z + 5)});
        store(medians[0], out, tile, {x, y, z});
        store(medians[1], out, tile, {x, y, z + 1});
      }
    }
  }
}

/// Any radius. Finds each median bit by bit, from the top, by counting the values below a guess.
/// Only the bits in which a window's values differ cost a pass. `window` holds the offset of each
/// of the window's voxels from its first, and they are `Centred`.
VXS_VECTORISED Block medianByCounting(const Level* corner, std::span<const std::ptrdiff_t> window) {
  std::array<Centred, kBlock> least;
  std::array<Centred, kBlock> most;
  least.fill(INT16_MAX);
  most.fill(INT16_MIN);
  for (const std::ptrdiff_t offset : window) {
#pragma omp simd
    for (int x = 0; x < kBlock; ++x) {
      const auto value = static_cast<Centred>(corner[offset + x]);
      least[x] = value < least[x] ? value : least[x];
      most[x] = value > most[x] ? value : most[x];
    }
  }
  unsigned widestSpan = 0;
  for (int x = 0; x < kBlock; ++x) widestSpan |= static_cast<unsigned>(most[x] - least[x]);

  const auto rank = static_cast<Level>(window.size() / 2);
  auto median = least;
  for (unsigned bit = std::bit_floor(widestSpan); bit != 0; bit /= 2) {
    std::array<Centred, kBlock> guess;
    Block below{};
    for (int x = 0; x < kBlock; ++x) {
      guess[x] = static_cast<Centred>(
          median[x] + lesser(static_cast<Level>(bit), static_cast<Level>(most[x] - median[x])));
    }
    for (const std::ptrdiff_t offset : window) {
#pragma omp simd
      for (int x = 0; x < kBlock; ++x)
        below[x] += static_cast<Level>(static_cast<Centred>(corner[offset + x]) < guess[x]);
    }
    for (int x = 0; x < kBlock; ++x) {
      // Written with a mask, as the compiler would branch on a choice.
      const int taken = below[x] <= rank ? -1 : 0;
      median[x] = static_cast<Centred>((guess[x] & taken) | (median[x] & ~taken));
    }
  }
  Block levels;
  for (int x = 0; x < kBlock; ++x) levels[x] = static_cast<Level>(median[x] + kCentre);
  return levels;
}

void medianOfAnyRadius(PaddedTile& padded, HostVolume& out, const Box& tile, Int3 radius,
                       const Progress& progress) {
  padded.centre();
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
  constexpr int kSlices = 36;
  tbb::enumerable_thread_specific<PaddedTile> scratch;
  forEachTile(box, kRows, kSlices, progress, [&](const Box& tile) {
    PaddedTile& padded = scratch.local();
    padded.load(in, {tile.origin, tile.size + Int3{0, 0, tile.size.z % 2}}, radius);
    if (radius == Int3{1, 1, 1}) {
      medianByNetwork(padded, out, tile);
    } else if (radius == Int3{2, 2, 2}) {
      medianByWideNetwork(padded, out, tile);
    } else {
      medianOfAnyRadius(padded, out, tile, radius, progress);
    }
  });
}

}  // namespace vxs::cpu
