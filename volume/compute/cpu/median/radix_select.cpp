#include <bit>

#include "volume/compute/cpu/median/methods.hpp"
#include "volume/compute/cpu/median/padded_tile.hpp"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cpu {
namespace {

/// A grey level minus `kCentre`. Before AVX-512, only signed lanes compare in one instruction.
using Centred = std::int16_t;
constexpr int kCentre = 1 << 15;

/// Radix selection: finds each median bit by bit, from the top, by counting the values below a
/// guess. Only bits in which a window's values differ cost a pass. `window` holds the offsets of
/// the window's voxels from `corner`. The voxels must be stored as `Centred` values.
VXS_VECTORISED Block mediansOfBlock(const Level* corner, std::span<const std::ptrdiff_t> window) {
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
      // Select with a bit mask, because the compiler would turn a conditional into a branch.
      const int taken = below[x] <= rank ? -1 : 0;
      median[x] = static_cast<Centred>((guess[x] & taken) | (median[x] & ~taken));
    }
  }
  Block levels;
  for (int x = 0; x < kBlock; ++x) levels[x] = static_cast<Level>(median[x] + kCentre);
  return levels;
}

void filter(PaddedTile& padded, HostVolume& out, const Box& tile, Int3 radius,
            const Progress& progress) {
  for (Level& voxel : padded.voxels()) voxel = static_cast<Level>(voxel - kCentre);
  const Int3 size = windowSize(radius);
  std::vector<std::ptrdiff_t> window;
  window.reserve(voxelCount(size));
  for (int i = 0; i < voxelCount(size); ++i) {
    window.push_back(padded.at({i % size.x, i / size.x % size.y, i / size.x / size.y}) -
                     padded.at({}));
  }
  forEachBlock(tile, [&](Int3 index) {
    if (index.x == 0) progress.throwIfCancelled();
    store(mediansOfBlock(padded.at(index), window), out, tile, index);
  });
}

}  // namespace

void medianByRadixSelect(const HostVolume& in, HostVolume& out, Int3 radius, const Box& box,
                         Progress& progress) {
  forEachPaddedTile(in, radius, box, progress, [&](PaddedTile& padded, const Box& tile) {
    filter(padded, out, tile, radius, progress);
  });
}

}  // namespace vxs::cpu
