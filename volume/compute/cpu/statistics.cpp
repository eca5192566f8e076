#include <bit>
#include <cstring>
#include <utility>

#include <tbb/enumerable_thread_specific.h>

#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/statistics.hpp"
#include "volume/core/vectorised.hpp"

namespace vxs::cpu {
namespace {

using kernels::AccumulateLabelSums;
using kernels::BoundaryFace;
using kernels::Node;
using kernels::Sums;
using kernels::VoxelView;

constexpr Int3 kRadius{BoundaryFace::kRadius, BoundaryFace::kRadius, BoundaryFace::kRadius};
/// The box that covers the windows of all six faces of a voxel, with rows padded to a vector.
constexpr Int3 kAround{8, windowSize(kRadius).y, windowSize(kRadius).z};
constexpr int kPlaces = voxelCount(kAround);
template <typename Value>
using Around = std::array<Value, kPlaces>;

/// Gradient weights, indexed by the face and then by the gradient's component.
using Weights = std::array<std::array<Around<std::int16_t>, 3>, 6>;

Weights weightsOfFaces() {
  Weights weights{};
  for (BoundaryFace face; face.number < 6; ++face.number) {
    for (int layer = 0; layer < BoundaryFace::kLayers; ++layer) {
      for (int place = 0; place < BoundaryFace::kPlaces; ++place) {
        const auto index = linearIndex(kRadius + face.offsetOf(layer, place), kAround);
        for (int part = 0; part < 3; ++part) {
          weights[face.number][part][index] =
              static_cast<std::int16_t>(BoundaryFace::weightsOf(layer, place)[part]);
        }
      }
    }
  }
  return weights;
}

/// Copies the labels in the box around `at`. Voxels outside the volume read as 0.
Around<Level> labelsAround(Int3 at, const VoxelView& labels) {
  Around<Level> around;
  const Int3 corner = at - kRadius;
  const bool rowsAreWhole = corner.x >= 0 && corner.x + kAround.x <= labels.size.x;
  for (int z = 0; z < kAround.z; ++z) {
    for (int y = 0; y < kAround.y; ++y) {
      Level* row = &around[linearIndex({0, y, z}, kAround)];
      const Int3 first = corner + Int3{0, y, z};
      if (rowsAreWhole && isInside(first, labels.size)) {
        std::memcpy(row, rowOf(labels, first.y, first.z) + first.x, kAround.x * sizeof(Level));
      } else {
        for (int x = 0; x < kAround.x; ++x) {
          const Int3 voxel = first + Int3{x, 0, 0};
          row[x] = isInside(voxel, labels.size) ? labels[voxel] : 0;
        }
      }
    }
  }
  return around;
}

float areaAt(Int3 at, const VoxelView& labels, const AccumulateLabelSums& kernel,
             const Weights& weights) {
  const Level label = labels[at];
  unsigned exposed = 0;
#pragma GCC unroll 6
  for (int face = 0; face < 6; ++face)
    exposed |= static_cast<unsigned>(BoundaryFace{face}.isExposed(at, labels)) << face;
  if (exposed == 0) return 0;

  const Around<Level> around = labelsAround(at, labels);
  float area = 0;
  for (; exposed != 0; exposed &= exposed - 1) {
    const BoundaryFace face{std::countr_zero(exposed)};
    const auto& [outward, alongU, alongV] = weights[face.number];
    // Every sum of weights fits in 16 bits.
    std::int16_t x = 0;
    std::int16_t y = 0;
    std::int16_t z = 0;
    for (int i = 0; i < kPlaces; ++i) {
      const int matches = around[i] == label ? -1 : 0;
      x = static_cast<std::int16_t>(x + (outward[i] & matches));
      y = static_cast<std::int16_t>(y + (alongU[i] & matches));
      z = static_cast<std::int16_t>(z + (alongV[i] & matches));
    }
    area += face.area({x, y, z}, kernel.spacing);
  }
  return area;
}

/// Accumulates label statistics through a small cache of recent labels or components. Noise has a
/// run every few voxels, and an atomic update for each run would make the cores contend.
VXS_VECTORISED void gather(AccumulateLabelSums kernel, Volumes v, Box tile,
                           const Weights& weights) {
  struct CacheEntry {
    Node owner = 0;
    Sums sums{};
  };
  std::array<CacheEntry, 16> recent{};
  const auto flush = [&](const CacheEntry& entry) {
    if (entry.sums.voxels > 0) kernel.add(entry.owner, entry.sums);
  };
  const auto areaOf = [&](Int3 at) { return areaAt(at, v.labels, kernel, weights); };
  const auto keep = [&](Node owner, const Sums& run) {
    CacheEntry& entry = recent[owner % recent.size()];
    if (entry.owner != owner) flush(std::exchange(entry, {.owner = owner}));
    entry.sums.include(
        run, [](auto& sum, auto amount) { sum += amount; },
        [](auto& most, auto value) { most = std::max(most, value); });
  };
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    for (int x = 0; x < tile.size.x; ++x) kernel.forEachRun({x, y, tile.origin.z}, v, areaOf, keep);
  }
  for (const CacheEntry& entry : recent) flush(entry);
}

void runByRows(const AccumulateLabelSums& kernel, const Volumes& v, const Box& tile) {
  static const Weights weights = weightsOfFaces();
  gather(kernel, v, tile, weights);
}

VXS_VECTORISED void countTile(kernels::CountLevels kernel, Volumes v, Box tile) {
  forEachWord(tile, v.values.size.x, [&](Int3 word, auto width) {
    const Word seen = bitsPassing(kernel.within, levelsOf(v.labels, word), width);
    if (seen == 0) return;
    const Level* values = levelsOf(v.values, word);
    if (areAllEqual(values, width)) {
      kernel.counts[values[0]] += kernels::countBits(seen);
      return;
    }
    for (int bit = 0; bit < width; ++bit) kernel.counts[values[bit]] += seen >> bit & 1U;
  });
}

/// Gives each thread a histogram of its own, as all would otherwise wait for the commonest bin.
template <typename Kernel, auto CountTile>
void withPrivateHistograms(const Kernel& kernel, const Launch& launch) {
  tbb::enumerable_thread_specific<std::vector<kernels::Count>> parts(kMaxLevel + 1);
  launch.inTiles([&](const Volumes& volumes, const Box& tile) {
    Kernel own = kernel;
    own.counts = parts.local().data();
    CountTile(own, volumes, tile);
  });
  for (const auto& part : parts)
    std::transform(part.begin(), part.end(), kernel.counts, kernel.counts, std::plus{});
}

}  // namespace

void addStatisticsKernels(KernelTable& table) {
  using namespace kernels;
  table.specialise<AccumulateLabelSums>(runByRows);
  table.specialise<CountLevels>(withPrivateHistograms<CountLevels, countTile>);
  table.specialise<CountResiduals>(withPrivateHistograms<CountResiduals, runItems<CountResiduals>>);
}

}  // namespace vxs::cpu
