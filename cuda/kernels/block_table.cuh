#pragma once

#include "cuda/kernels/launch.cuh"
#include "volume/compute/kernels/access.hpp"

namespace vxs::cuda {

/// A per-block hash table in shared memory that caches a few entries of a large global table.
/// Atomic adds to one global address serialise, and most voxels often share a key. A slot goes to
/// the first key that asks for it, which is likely to be a common key.
template <typename Entry, int SlotBits>
class BlockTable {
 public:
  /// Empties the table. The whole block must call it, and synchronise afterwards.
  __device__ void clear() {
    for (int slot = threadInBlock(); slot < kSlots; slot += threadsInBlock()) {
      keys_[slot] = kFree;
      entries_[slot] = {};
    }
  }

  /// Returns the entry for `key`, or null if another key occupies its slot.
  __device__ Entry* find(unsigned key) {
    constexpr unsigned kGoldenRatio = 0x9E3779B1;
    const unsigned slot = key * kGoldenRatio >> (32 - SlotBits);
    unsigned holder = kernels::atomicLoad(keys_[slot]);
    if (holder == kFree) holder = atomicCAS(&keys_[slot], kFree, key);
    return holder == kFree || holder == key ? &entries_[slot] : nullptr;
  }

  /// Calls `visit(key, entry)` for each used slot. The whole block must synchronise, then call it.
  template <typename Visit>
  __device__ void forEach(const Visit& visit) const {
    for (int slot = threadInBlock(); slot < kSlots; slot += threadsInBlock()) {
      if (keys_[slot] != kFree) visit(keys_[slot], entries_[slot]);
    }
  }

 private:
  static constexpr int kSlots = 1 << SlotBits;
  static constexpr unsigned kFree = ~0U;

  unsigned keys_[kSlots];
  Entry entries_[kSlots];
};

/// A `BlockTable` in front of global `counts`. A block must add less than 2^32 to each count.
struct BlockCounts : BlockTable<unsigned, 8> {
  __device__ void add(kernels::Count* counts, unsigned key, unsigned amount) {
    unsigned* own = find(key);
    own != nullptr ? void(atomicAdd(own, amount))
                   : void(kernels::atomicFetchAdd(counts[key], amount));
  }
  __device__ void flush(kernels::Count* counts) const {
    forEach([&](unsigned key, unsigned amount) { kernels::atomicFetchAdd(counts[key], amount); });
  }
};

}  // namespace vxs::cuda
