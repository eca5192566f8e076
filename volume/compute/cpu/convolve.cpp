#include <tbb/enumerable_thread_specific.h>

#include "volume/compute/cpu/filters.hpp"
#include "volume/compute/cpu/weighted_row_sum.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {
namespace {

template <typename Voxel>
struct Scratch {
  std::vector<float> line;   ///< One row after the z pass, with its halo along x.
  std::vector<float> plane;  ///< The tile's rows after the x pass, with their halo along y.
  std::vector<const Voxel*> voxelRows;
  std::vector<const float*> floatRows;
};

/// Separable convolution of a one-slice tile: along z, then x, then y, all within the cache.
template <typename Voxel>
VXS_VECTORISED void convolveTile(const HostVolume& in, HostVolume& out,
                                 const SeparableKernel& kernel, const Box& tile,
                                 Scratch<Voxel>& scratch) {
  const Int3 radius = kernel.radius();
  const Int3 taps = windowSize(radius);
  const int width = tile.size.x;
  const int firstX = std::max(tile.origin.x - radius.x, 0);
  const int endX = std::min(tile.end().x + radius.x, in.size().x);
  const int firstY = std::max(tile.origin.y - radius.y, 0);
  const int endY = std::min(tile.end().y + radius.y, in.size().y);
  auto& [line, plane, voxelRows, floatRows] = scratch;
  line.resize(width + 2 * radius.x);
  plane.resize(voxelCount({width, endY - firstY, 1}));
  voxelRows.resize(taps.z);
  floatRows.resize(std::max(taps.x, taps.y));
  const auto planeRow = [&, rows = plane.data()](int y) {
    return rows + std::ptrdiff_t{y - firstY} * width;
  };

  float* const inside = line.data() + (firstX - (tile.origin.x - radius.x));
  float* const insideEnd = inside + (endX - firstX);
  for (int tap = 0; tap < taps.x; ++tap) floatRows[tap] = line.data() + tap;
  for (int y = firstY; y < endY; ++y) {
    for (int tap = 0; tap < taps.z; ++tap) {
      voxelRows[tap] = in.nearestRow<Voxel>(y, tile.origin.z - radius.z + tap) + firstX;
    }
    weightedRowSum(kernel.weights[2], voxelRows.data(), inside, endX - firstX);
    std::fill(line.data(), inside, *inside);
    std::fill(insideEnd, line.data() + line.size(), insideEnd[-1]);
    weightedRowSum(kernel.weights[0], floatRows.data(), planeRow(y), width);
  }

  float* const sums = line.data();
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    for (int tap = 0; tap < taps.y; ++tap) {
      floatRows[tap] = planeRow(clampIndex(y - radius.y + tap, in.size().y));
    }
    Voxel* const result = out.row<Voxel>(y, tile.origin.z) + tile.origin.x;
    if constexpr (std::is_floating_point_v<Voxel>) {
      weightedRowSum(kernel.weights[1], floatRows.data(), result, width);
    } else {
      weightedRowSum(kernel.weights[1], floatRows.data(), sums, width);
#pragma omp simd
      for (int x = 0; x < width; ++x) result[x] = roundToLevel(sums[x]);
    }
  }
}

}  // namespace

void convolve(const kernels::Convolve& filter, const Launch& launch) {
  // Tiles are tall enough that the halo adds at most an eighth to the work.
  const int rows = std::max(32, 16 * filter.weights.radius().y);
  withVoxelType(launch.values->type(), [&]<typename Voxel>(Voxel) {
    tbb::enumerable_thread_specific<Scratch<Voxel>> scratch;
    forEachTile(launch.items, rows, 1, launch.progress, [&](const Box& tile) {
      convolveTile(*launch.values, *launch.out, filter.weights, tile, scratch.local());
    });
  });
}

}  // namespace vxs::cpu
