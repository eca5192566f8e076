#pragma once

#include <array>
#include "volume/compute/kernels/shortest_paths.hpp"

// Shortest paths tile by tile: a tile of 8^3 voxels relaxes in the cache or in shared memory, and
// wakes its neighbours. Tiles wait until a rising ceiling passes their least new cost.
namespace vxs::kernels {

inline constexpr int kPathTileSide = 8;

/// How urgent a tile is: the flipped float bits of the least new cost at its faces, so that the
/// cheapest has the greatest urgency. A tile of urgency 0 has nothing to do.
VXS_HOST_DEVICE std::uint32_t urgencyOf(float cost) { return ~bitsOf(cost); }

VXS_HOST_DEVICE Int3 pathTileOf(Int3 voxel) {
  return {voxel.x / kPathTileSide, voxel.y / kPathTileSide, voxel.z / kPathTileSide};
}

/// Initialises each voxel's path cost, and wakes the tiles of the voxels beside a seed.
struct InitPathCosts {
  FieldView<Count> pathCosts;
  FieldView<std::uint32_t> urgencies;
  Level wall = 0;  ///< The label that marks walls, or 0 if there are none.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const Level label = v.labels[at];
    const bool isSeed = label != 0 && label != wall;
    pathCosts[at] = isSeed ? Count{label} : (label != 0 ? kWall : kUnreached);
    for (int face = 0; isSeed && face < 6; ++face) {
      const Int3 beside = at + alongAxis(face / 2, face % 2 * 2 - 1);
      if (v.labels.nearest(beside) == 0) atomicStore(urgencies[pathTileOf(beside)], urgencyOf(0));
    }
  }
};

struct TileCounts {
  Count queued = 0;
  Count waiting = 0;
  std::uint32_t mostUrgentWaiting = 0;
};

/// Queues the tiles of at least the urgency `least`, and counts the others. Runs once per tile.
struct QueuePathTiles {
  FieldView<std::uint32_t> urgencies;
  std::uint32_t least = 0;
  Int3* queue = nullptr;
  TileCounts* counts = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 tile, const Volumes& /*volumes*/) const {
    const std::uint32_t urgency = urgencies[tile];
    if (urgency == 0) return;
    if (urgency < least) {
      atomicFetchAdd(counts->waiting, 1);
      return atomicFetchMax(counts->mostUrgentWaiting, urgency);
    }
    urgencies[tile] = 0;
    queue[atomicFetchAdd(counts->queued, 1)] = tile;
  }
};

/// A tile's voxels with a halo of one. The pitches keep a GPU's shared-memory banks apart.
struct PathTile {
  static constexpr int kSide = kPathTileSide + 2;
  static constexpr int kRowPitch = 11;
  static constexpr int kSlicePitch = 120;
  static constexpr int kLines = kPathTileSide * kPathTileSide;

  /// `at` counts from the first voxel inside the halo.
  VXS_HOST_DEVICE static int placeOf(Int3 at) {
    return at.x + 1 + (at.y + 1) * kRowPitch + (at.z + 1) * kSlicePitch;
  }
  /// The path cost `pathCost` after a step between two entries of `levels`.
  VXS_HOST_DEVICE static Count extended(Count pathCost, int from, int to) {
    const int rise = (to >> 1) - (from >> 1);
    return pathCost + (static_cast<Count>(rise < 0 ? -rise : rise) << kLabelBits);
  }

  /// Relaxes one of the `kLines` lines along `axis` both ways. Returns whether a cost fell.
  VXS_HOST_DEVICE bool relax(int axis, int line) {
    const int first =
        placeOf(Lines{{}, axis}.voxel({line % kPathTileSide, line / kPathTileSide, 0}, -1));
    const int stride = placeOf(alongAxis(axis, 1)) - placeOf({});
    std::array<Count, kSide> held;  // NOLINT(*-member-init): filled next
    std::array<int, kSide> level;   // NOLINT(*-member-init)
    VXS_UNROLL
    for (int i = 0; i < kSide; ++i) {
      held[i] = costs[first + i * stride];
      level[i] = levels[first + i * stride];
    }
    bool fell = false;
    const auto step = [&](int from, int to) {
      const Count candidate = extended(held[from], level[from], level[to]);
      if (candidate >= held[to] || (level[to] & 1) != 0) return;
      costs[first + to * stride] = held[to] = candidate;
      fell = true;
    };
    VXS_UNROLL
    for (int i = 1; i <= kPathTileSide; ++i) step(i - 1, i);
    VXS_UNROLL
    for (int i = kPathTileSide; i >= 1; --i) step(i + 1, i);
    return fell;
  }

  std::array<Count, std::size_t{kSide} * kSlicePitch> costs;
  /// Twice each voxel's level, plus 1 if no path may enter it: a seed, a wall, or outside the
  /// volume.
  std::array<int, std::size_t{kSide} * kSlicePitch> levels;
};

/// Relaxes a tile to its fixed point, and wakes each neighbour in which a cost can then fall. Runs
/// once per queued tile, along y. Tiles may see each other's old costs, which only adds work.
struct RelaxPathTiles {
  static constexpr int kColumns = PathTile::kSide * PathTile::kSide;

  FieldView<Count> pathCosts;
  FieldView<std::uint32_t> urgencies;
  const Int3* queue = nullptr;
  FixedPoint levelAt = {};

  VXS_HOST_DEVICE Int3 cornerOf(int number) const {
    return {queue[number].x * kPathTileSide, queue[number].y * kPathTileSide,
            queue[number].z * kPathTileSide};
  }

  /// Loads one of the `kColumns` columns along z. Only a seed's cost is its label alone.
  VXS_HOST_DEVICE void load(PathTile& tile, Int3 corner, int column, const Volumes& v) const {
    std::array<Count, PathTile::kSide> held;  // NOLINT(*-member-init): filled next
    std::array<int, PathTile::kSide> level;   // NOLINT(*-member-init)
    const Int3 first{column % PathTile::kSide - 1, column / PathTile::kSide - 1, -1};
    VXS_UNROLL
    for (int z = 0; z < PathTile::kSide; ++z) {
      const Int3 at = clampIndex(corner + first + Int3{0, 0, z}, pathCosts.size);
      held[z] = atomicLoad(pathCosts[at]);
      level[z] = levelAt(v.values, at);
    }
    VXS_UNROLL
    for (int z = 0; z < PathTile::kSide; ++z) {
      const Int3 within = first + Int3{0, 0, z};
      const bool exists = isInside(corner + within, pathCosts.size);
      const bool isClosed = held[z] < kFirstStep || held[z] == kWall;
      tile.costs[PathTile::placeOf(within)] = exists ? leaving(held[z]) : kUnreached;
      tile.levels[PathTile::placeOf(within)] = 2 * level[z] + (isClosed || !exists ? 1 : 0);
    }
  }

  /// Stores one of the tile's lines along z.
  VXS_HOST_DEVICE void store(const PathTile& tile, Int3 corner, int line) const {
    VXS_UNROLL
    for (int z = 0; z < kPathTileSide; ++z) {
      const Int3 within{line % kPathTileSide, line / kPathTileSide, z};
      if (const int place = PathTile::placeOf(within); (tile.levels[place] & 1) == 0)
        atomicStore(pathCosts[corner + within], tile.costs[place]);
    }
  }

  /// The urgency that one of the `kLines` voxels of a face gives the tile across that face.
  VXS_HOST_DEVICE static std::uint32_t urgencyAcross(const PathTile& tile, int face, int line) {
    const auto placeAt = [&](int along) {
      return PathTile::placeOf(
          Lines{{}, face / 2}.voxel({line % kPathTileSide, line / kPathTileSide, 0}, along));
    };
    const int from = placeAt(face % 2 == 0 ? 0 : kPathTileSide - 1);
    const int to = placeAt(face % 2 == 0 ? -1 : kPathTileSide);
    const Count candidate =
        PathTile::extended(tile.costs[from], tile.levels[from], tile.levels[to]);
    const bool falls = candidate < tile.costs[to] && (tile.levels[to] & 1) == 0;
    return falls ? urgencyOf(static_cast<float>(candidate >> kLabelBits)) : 0;
  }

  VXS_HOST_DEVICE void wake(int number, int face, std::uint32_t urgency) const {
    if (urgency != 0)
      atomicFetchMax(urgencies[queue[number] + alongAxis(face / 2, face % 2 * 2 - 1)], urgency);
  }

  void operator()(Int3 item, const Volumes& v) const {
    const Int3 corner = cornerOf(item.y);
    PathTile tile;  // NOLINT(*-member-init): loaded next
    for (int column = 0; column < kColumns; ++column) load(tile, corner, column, v);
    for (int axis = 0, settled = 0; settled < 3; axis = (axis + 1) % 3) {
      bool fell = false;
      for (int line = 0; line < PathTile::kLines; ++line) fell |= tile.relax(axis, line);
      settled = fell ? 1 : settled + 1;
    }
    for (int line = 0; line < PathTile::kLines; ++line) store(tile, corner, line);
    for (int face = 0; face < 6; ++face) {
      std::uint32_t urgency = 0;
      for (int line = 0; line < PathTile::kLines; ++line)
        urgency = std::max(urgency, urgencyAcross(tile, face, line));
      wake(item.y, face, urgency);
    }
  }
};

}  // namespace vxs::kernels
