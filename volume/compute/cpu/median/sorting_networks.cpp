// Median filters by sorting networks, for the commonest windows: cubes, and boxes on thick slices.

#include "volume/compute/cpu/median/methods.hpp"
#include "volume/compute/cpu/median/padded_tile.hpp"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cpu {
namespace {

/// Holds `Count` sorted values for each voxel of a block.
template <int Count>
struct Ranked {
  std::array<Block, Count> ranks;

  /// Returns the values of voxel `x` at every `Stride`th rank, starting at rank `First`.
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

/// Sorts the `Side` by `Side` voxels that start at `corner`, whose rows lie `pitch` apart.
template <int Side>
VXS_HOST_DEVICE auto sortedPlane(const Level* corner, std::ptrdiff_t pitch) {
  Values<Level, Side * Side> plane;
  VXS_UNROLL
  for (int i = 0; i < Side * Side; ++i) plane.at[i] = corner[i / Side * pitch + i % Side];
  if constexpr (Side == 3) {
    VXS_UNROLL
    for (int i = 0; i < 9; i += 3) order(plane.at[i], plane.at[i + 1], plane.at[i + 2]);
    mergeTriples(plane);
    return plane;
  } else {
    return sorted(plane);
  }
}

template <int Side>
VXS_VECTORISED void sortPlanes(const Level* corner, std::ptrdiff_t pitch,
                               Ranked<Side * Side>& out) {
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) out.setLane(x, sortedPlane<Side>(corner + x, pitch));
}

template <int Side>
VXS_VECTORISED Block mediansOfPlanes(const Level* corner, std::ptrdiff_t pitch) {
  Block medians;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x)
    medians[x] = sortedPlane<Side>(corner + x, pitch).at[Side * Side / 2];
  return medians;
}

template <int Side>
void filterOnePlaneDeep(const PaddedTile& padded, HostVolume& out, const Box& tile) {
  forEachBlock(tile, [&](Int3 index) {
    store(mediansOfPlanes<Side>(padded.at(index), padded.pitch()), out, tile, index);
  });
}

/// Returns the medians of two windows: the first three `planes`, and the last three.
template <int Count>
VXS_VECTORISED std::array<Block, 2> mediansOfFourPlanes(
    std::array<const Ranked<Count>*, 4> planes) {
  std::array<Block, 2> medians;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) {
    const auto shared = merge(planes[1]->lane(x), planes[2]->lane(x));
    medians[0][x] = medianOfBoth(shared, planes[0]->lane(x));
    medians[1][x] = medianOfBoth(shared, planes[3]->lane(x));
  }
  return medians;
}

/// Median filter for windows three slices deep. Sorts each plane once; writes two slices a round.
template <int Side>
void filterThreePlanesDeep(const PaddedTile& padded, HostVolume& out, const Box& tile) {
  std::array<Ranked<Side * Side>, 4> planes;
  const auto plane = [&](int z) { return &planes[z % planes.size()]; };
  for (int y = 0; y < tile.size.y; ++y) {
    for (int x = 0; x < tile.size.x; x += kBlock) {
      for (int z = -2; z < tile.size.z; z += 2) {
        for (const int next : {z + 2, z + 3})
          sortPlanes<Side>(padded.at({x, y, next}), padded.pitch(), *plane(next));
        if (z < 0) continue;
        const auto medians =
            mediansOfFourPlanes<Side * Side>({plane(z), plane(z + 1), plane(z + 2), plane(z + 3)});
        store(medians[0], out, tile, {x, y, z});
        store(medians[1], out, tile, {x, y, z + 1});
      }
    }
  }
}

constexpr int kWideSide = 5;
constexpr int kWidePlane = kWideSide * kWideSide;

using WidePlane = Ranked<kWidePlane>;
using TwoPlanes = Ranked<2 * kWidePlane>;

VXS_VECTORISED void mergePlanes(const WidePlane& a, const WidePlane& b, TwoPlanes& out) {
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) out.setLane(x, merge(a.lane(x), b.lane(x)));
}

/// The medians of two windows that share the planes `a` and `b`, and have one of `own` each.
VXS_VECTORISED std::array<Block, 2> mediansOfTwoWindows(const TwoPlanes& a, const TwoPlanes& b,
                                                        std::array<const WidePlane*, 2> own) {
  // Only `kRanks` ranks of the 100 values that both windows share can be a median, so merge those.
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

/// The 5x5x5 median, two slices at a time. Each plane is sorted once, and each pair merged once.
void filterFivePlanesDeep(const PaddedTile& padded, HostVolume& out, const Box& tile) {
  std::array<WidePlane, kWideSide + 1> planes;
  std::array<TwoPlanes, 2> pairs;
  const auto plane = [&](int z) -> WidePlane& { return planes[z % planes.size()]; };
  for (int y = 0; y < tile.size.y; ++y) {
    for (int x = 0; x < tile.size.x; x += kBlock) {
      for (int z = -4; z < tile.size.z; z += 2) {
        for (const int next : {z + 4, z + 5})
          sortPlanes<kWideSide>(padded.at({x, y, next}), padded.pitch(), plane(next));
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

/// Median-filters one tile. `padded` must hold the tile rounded up to an even number of slices.
using Filter = void (*)(const PaddedTile& padded, HostVolume& out, const Box& tile);

Filter filterFor(Int3 radius) {
  if (radius == Int3{1, 1, 0}) return filterOnePlaneDeep<3>;
  if (radius == Int3{2, 2, 0}) return filterOnePlaneDeep<5>;
  if (radius == Int3{1, 1, 1}) return filterThreePlanesDeep<3>;
  if (radius == Int3{2, 2, 1}) return filterThreePlanesDeep<5>;
  if (radius == Int3{2, 2, 2}) return filterFivePlanesDeep;
  return nullptr;
}

}  // namespace

bool hasMedianNetwork(Int3 radius) { return filterFor(radius) != nullptr; }

void medianByNetwork(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                     Progress& progress) {
  const Filter filter = filterFor(radius);
  forEachPaddedTile(in, radius, box, progress,
                    [&](const PaddedTile& padded, const Box& tile) { filter(padded, out, tile); });
}

}  // namespace vxs::cpu
