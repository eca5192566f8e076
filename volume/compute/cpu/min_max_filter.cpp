#include "volume/compute/cpu/filters.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {
namespace {

constexpr int kSide = 2 * kernels::SmallMinMax::kMaxRadius + 1;

/// Writes the elementwise minimum or maximum of the rows `rowAt(-radius)` to `rowAt(radius)`. A
/// radius below the largest one repeats rows, which does not change the result.
template <bool IsMax, typename RowAt, typename Voxel>
VXS_HOST_DEVICE void extremeOfRows(const RowAt& rowAt, int radius, Voxel* out, int length) {
  std::array<const Voxel*, kSide> rows;
  for (int i = 0; i < kSide; ++i) rows[i] = rowAt(std::min(i - radius, radius));
#pragma omp simd
  for (int x = 0; x < length; ++x) {
    Voxel extreme = rows[0][x];
    VXS_UNROLL
    for (int i = 1; i < kSide; ++i) {
      const Voxel next = rows[i][x];
      extreme = (IsMax ? next > extreme : next < extreme) ? next : extreme;
    }
    out[x] = extreme;
  }
}

/// Separable minimum or maximum filter of a one-slice tile, along z, x and y. `line` is scratch for
/// one row with its halo, and `ring` for `kSide` rows without a halo.
template <bool IsMax, typename Voxel>
VXS_VECTORISED void extremeOfTile(const HostVolume& in, HostVolume& out, Int3 radius, Box tile,
                                  Voxel* line, Voxel* ring) {
  const int width = tile.size.x;
  const int z = tile.origin.z;
  const int firstX = std::max(tile.origin.x - radius.x, 0);
  const int endX = std::min(tile.end().x + radius.x, in.size().x);
  Voxel* const inside = line + (firstX - (tile.origin.x - radius.x));
  Voxel* const insideEnd = inside + (endX - firstX);
  const auto ringRow = [&](int y) { return ring + (y + kSide) % kSide * width; };
  for (int y = tile.origin.y - radius.y; y < tile.end().y + radius.y; ++y) {
    extremeOfRows<IsMax>([&](int dz) { return in.nearestRow<Voxel>(y, z + dz) + firstX; }, radius.z,
                         inside, endX - firstX);
    std::fill(line, inside, *inside);
    std::fill(insideEnd, line + width + 2 * radius.x, insideEnd[-1]);
    extremeOfRows<IsMax>([&](int dx) { return line + radius.x + dx; }, radius.x, ringRow(y), width);
    if (const int done = y - radius.y; done >= tile.origin.y) {
      extremeOfRows<IsMax>([&](int dy) { return ringRow(done + dy); }, radius.y,
                           out.row<Voxel>(done, z) + tile.origin.x, width);
    }
  }
}

}  // namespace

void smallMinMax(const kernels::SmallMinMax& filter, const Launch& launch) {
  constexpr int kRows = 64;
  withVoxelType(launch.values->type(), [&]<typename Voxel>(Voxel) {
    forEachTile(launch.items, kRows, 1, launch.progress, [&](const Box& tile) {
      std::vector<Voxel> line(tile.size.x + 2 * filter.radius.x);
      std::vector<Voxel> ring(kSide * tile.size.x);
      const auto run = filter.isMax ? extremeOfTile<true, Voxel> : extremeOfTile<false, Voxel>;
      run(*launch.values, *launch.out, filter.radius, tile, line.data(), ring.data());
    });
  });
}

}  // namespace vxs::cpu
