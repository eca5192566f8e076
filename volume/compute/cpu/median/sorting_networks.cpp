// Median filters by sorting networks, for the commonest windows: cubes, and boxes on thick slices.

#include "volume/compute/cpu/median/methods.hpp"
#include "volume/compute/cpu/median/padded_tile.hpp"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cpu {
namespace {

/// Holds `Count` sorted values for each voxel of a block.
template <typename Key, int Count>
struct Ranked {
  std::array<Block<Key>, Count> ranks;

  /// Returns the values of voxel `x` at every `Stride`th rank, starting at rank `First`.
  template <int First = 0, int Stride = 1>
  VXS_HOST_DEVICE auto lane(int x) const {
    Values<Key, Count / Stride> values;
#pragma GCC unroll 64
    for (int i = 0; i < Count / Stride; ++i) values.at[i] = ranks[First + Stride * i][x];
    return values;
  }
  VXS_HOST_DEVICE void setLane(int x, const Values<Key, Count>& values) {
#pragma GCC unroll 64
    for (int i = 0; i < Count; ++i) ranks[i][x] = values.at[i];
  }
};

/// Sorts the `Side` by `Side` voxels that start at `corner`, whose rows lie `pitch` apart.
template <int Side, typename Key>
VXS_HOST_DEVICE auto sortedPlane(const Key* corner, std::ptrdiff_t pitch) {
  Values<Key, Side * Side> plane;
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

template <int Side, typename Key>
VXS_VECTORISED void sortPlanes(const Key* corner, std::ptrdiff_t pitch,
                               Ranked<Key, Side * Side>& out) {
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) out.setLane(x, sortedPlane<Side>(corner + x, pitch));
}

template <int Side, typename Key>
VXS_VECTORISED Block<Key> mediansOfPlanes(const Key* corner, std::ptrdiff_t pitch) {
  Block<Key> medians;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x)
    medians[x] = sortedPlane<Side>(corner + x, pitch).at[Side * Side / 2];
  return medians;
}

template <int Side, typename Key>
void filterOnePlaneDeep(const PaddedTile<Key>& padded, HostVolume& out, const Box& tile) {
  forEachBlock(tile, [&](Int3 index) {
    store(mediansOfPlanes<Side>(padded.at(index), padded.pitch()), out, tile, index);
  });
}

/// Returns the medians of two windows: the first three `planes`, and the last three.
template <typename Key, int Count>
VXS_VECTORISED std::array<Block<Key>, 2> mediansOfFourPlanes(
    std::array<const Ranked<Key, Count>*, 4> planes) {
  std::array<Block<Key>, 2> medians;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) {
    const auto shared = merge(planes[1]->lane(x), planes[2]->lane(x));
    medians[0][x] = medianOfBoth(shared, planes[0]->lane(x));
    medians[1][x] = medianOfBoth(shared, planes[3]->lane(x));
  }
  return medians;
}

/// Median filter for windows three slices deep. Sorts each plane once; writes two slices a round.
template <int Side, typename Key>
void filterThreePlanesDeep(const PaddedTile<Key>& padded, HostVolume& out, const Box& tile) {
  std::array<Ranked<Key, Side * Side>, 4> planes;
  const auto plane = [&](int z) { return &planes[z % planes.size()]; };
  for (int y = 0; y < tile.size.y; ++y) {
    for (int x = 0; x < tile.size.x; x += kBlock) {
      for (int z = -2; z < tile.size.z; z += 2) {
        for (const int next : {z + 2, z + 3})
          sortPlanes<Side>(padded.at({x, y, next}), padded.pitch(), *plane(next));
        if (z < 0) continue;
        const auto medians = mediansOfFourPlanes<Key, Side * Side>(
            {plane(z), plane(z + 1), plane(z + 2), plane(z + 3)});
        store(medians[0], out, tile, {x, y, z});
        store(medians[1], out, tile, {x, y, z + 1});
      }
    }
  }
}

constexpr int kWideSide = 5;
constexpr int kWidePlane = kWideSide * kWideSide;

template <typename Key>
using WidePlane = Ranked<Key, kWidePlane>;
template <typename Key>
using TwoPlanes = Ranked<Key, 2 * kWidePlane>;

template <typename Key>
VXS_VECTORISED void mergePlanes(const WidePlane<Key>& a, const WidePlane<Key>& b,
                                TwoPlanes<Key>& out) {
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) out.setLane(x, merge(a.lane(x), b.lane(x)));
}

/// The medians of two windows that share the planes `a` and `b`, and have one of `own` each.
template <typename Key>
VXS_VECTORISED std::array<Block<Key>, 2> mediansOfTwoWindows(
    const TwoPlanes<Key>& a, const TwoPlanes<Key>& b, std::array<const WidePlane<Key>*, 2> own) {
  // Only `kRanks` ranks of the 100 values that both windows share can be a median, so merge those.
  constexpr int kFirstRank = 37;
  constexpr int kRanks = kWidePlane + 1;
  std::array<Block<Key>, 2> medians;
#pragma GCC ivdep
  for (int x = 0; x < kBlock; ++x) {
    const auto even = merge(a.template lane<0, 2>(x), b.template lane<0, 2>(x));
    const auto odd = merge(a.template lane<1, 2>(x), b.template lane<1, 2>(x));
    Values<Key, kRanks> middle;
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
template <typename Key>
void filterFivePlanesDeep(const PaddedTile<Key>& padded, HostVolume& out, const Box& tile) {
  std::array<WidePlane<Key>, kWideSide + 1> planes;
  std::array<TwoPlanes<Key>, 2> pairs;
  const auto plane = [&](int z) -> WidePlane<Key>& { return planes[z % planes.size()]; };
  for (int y = 0; y < tile.size.y; ++y) {
    for (int x = 0; x < tile.size.x; x += kBlock) {
      for (int z = -4; z < tile.size.z; z += 2) {
        for (const int next : {z + 4, z + 5})
          sortPlanes<kWideSide>(padded.at({x, y, next}), padded.pitch(), plane(next));
        if (z < -2) continue;
        mergePlanes(plane(z + 3), plane(z + 4), pairs[(z + 2) / 2 % 2]);
        if (z < 0) continue;
        const auto medians =
            mediansOfTwoWindows<Key>(pairs[0], pairs[1], {&plane(z), &plane(z + 5)});
        store(medians[0], out, tile, {x, y, z});
        store(medians[1], out, tile, {x, y, z + 1});
      }
    }
  }
}

/// Median-filters one tile. `padded` must hold the tile rounded up to an even number of slices.
template <typename Key>
using Filter = void (*)(const PaddedTile<Key>& padded, HostVolume& out, const Box& tile);

template <typename Key>
Filter<Key> filterFor(Int3 radius) {
  if (radius == Int3{1, 1, 0}) return filterOnePlaneDeep<3>;
  if (radius == Int3{2, 2, 0}) return filterOnePlaneDeep<5>;
  if (radius == Int3{1, 1, 1}) return filterThreePlanesDeep<3>;
  if (radius == Int3{2, 2, 1}) return filterThreePlanesDeep<5>;
  if (radius == Int3{2, 2, 2}) return filterFivePlanesDeep;
  return nullptr;
}

}  // namespace

bool hasMedianNetwork(Int3 radius) { return filterFor<Level>(radius) != nullptr; }

void medianByNetwork(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                     Progress& progress) {
  withVoxelType(in.type(), [&]<typename Voxel>(Voxel) {
    using Key = KeyOf<Voxel>;
    const Filter<Key> filter = filterFor<Key>(radius);
    forEachPaddedTile<Key>(
        in, radius, box, progress,
        [&](const PaddedTile<Key>& padded, const Box& tile) { filter(padded, out, tile); });
  });
}

}  // namespace vxs::cpu
