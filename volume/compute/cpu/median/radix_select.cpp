#include <bit>
#include <limits>

#include "volume/compute/cpu/median/methods.hpp"
#include "volume/compute/cpu/median/padded_tile.hpp"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::cpu {
namespace {

/// Flipping this bit of a key centres it on zero, as a signed integer. Before AVX-512, only signed
/// lanes compare in one instruction.
template <typename Key>
constexpr Key kTopBit = std::numeric_limits<Key>::max() / 2 + 1;

/// Radix selection: finds each median bit by bit, from the top, by counting the values below a
/// guess. Only bits in which a window's values differ cost a pass. `window` holds the offsets of
/// the window's voxels from `corner`. The keys must be centred.
template <typename Key>
VXS_VECTORISED Block<Key> mediansOfBlock(const Key* corner,
                                         std::span<const std::ptrdiff_t> window) {
  using Centred = std::make_signed_t<Key>;
  const auto distance = [](Centred from, Centred to) {
    return static_cast<Key>(static_cast<Key>(to) - static_cast<Key>(from));
  };
  std::array<Centred, kBlock> least;
  std::array<Centred, kBlock> most;
  least.fill(std::numeric_limits<Centred>::max());
  most.fill(std::numeric_limits<Centred>::min());
  for (const std::ptrdiff_t offset : window) {
#pragma omp simd
    for (int x = 0; x < kBlock; ++x) {
      const auto value = static_cast<Centred>(corner[offset + x]);
      least[x] = value < least[x] ? value : least[x];
      most[x] = value > most[x] ? value : most[x];
    }
  }
  unsigned widestSpan = 0;
  for (int x = 0; x < kBlock; ++x) widestSpan |= distance(least[x], most[x]);

  const auto rank = static_cast<Key>(window.size() / 2);
  auto median = least;
  for (unsigned bit = std::bit_floor(widestSpan); bit != 0; bit /= 2) {
    std::array<Centred, kBlock> guess;
    Block<Key> below{};
    for (int x = 0; x < kBlock; ++x) {
      guess[x] = static_cast<Centred>(median[x] +
                                      lesser(static_cast<Key>(bit), distance(median[x], most[x])));
    }
    for (const std::ptrdiff_t offset : window) {
#pragma omp simd
      for (int x = 0; x < kBlock; ++x)
        below[x] += static_cast<Key>(static_cast<Centred>(corner[offset + x]) < guess[x]);
    }
    for (int x = 0; x < kBlock; ++x) {
      // Select with a bit mask, because the compiler would turn a conditional into a branch.
      const int taken = below[x] <= rank ? -1 : 0;
      median[x] = static_cast<Centred>((guess[x] & taken) | (median[x] & ~taken));
    }
  }
  Block<Key> keys;
  for (int x = 0; x < kBlock; ++x) keys[x] = static_cast<Key>(median[x] ^ kTopBit<Key>);
  return keys;
}

template <typename Key>
void filter(PaddedTile<Key>& padded, HostVolume& out, const Box& tile, Int3 radius,
            const Progress& progress) {
  for (Key& key : padded.voxels()) key ^= kTopBit<Key>;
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
  withVoxelType(in.type(), [&]<typename Voxel>(Voxel) {
    forEachPaddedTile<KeyOf<Voxel>>(in, radius, box, progress, [&](auto& padded, const Box& tile) {
      filter(padded, out, tile, radius, progress);
    });
  });
}

}  // namespace vxs::cpu
