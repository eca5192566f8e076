#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "volume/compute/engine.hpp"

namespace vxs {

/// Recycles volumes, because making one costs far more than filtering it: page faults on the CPU,
/// and about 23 ms to register a texture with CUDA.
///
/// A volume returns when its last user drops it, which any thread may do. The pool itself belongs
/// to one thread, which alone makes and destroys volumes, and it must outlive their users.
template <typename Volume>
class Pool {
 public:
  bool hasFree(const Layout& layout) const {
    return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.offers(layout); });
  }

  /// Returns the free volume of this layout that needs the least copying to hold version `wanted`.
  /// If no such volume is free, returns the result of `make()`.
  template <typename Make>
  std::shared_ptr<Volume> acquire(const Layout& layout, const ContentVersion& wanted,
                                  const Make& make) {
    std::shared_ptr<Volume> nearest;
    std::int64_t least = 0;
    for (const Entry& entry : entries_) {
      if (!entry.offers(layout)) continue;
      const std::int64_t stale = voxelCount(staleBoxes(entry.volume->version, wanted, layout.size));
      if (nearest && stale >= least) continue;
      nearest = entry.volume;
      least = stale;
    }
    if (nearest) return nearest;
    std::erase_if(entries_, [&](const Entry& entry) {
      return entry.isFree() && entry.layout.size != layout.size;
    });
    try {
      entries_.push_back({layout, make()});
    } catch (const OutOfMemory&) {
      trim();
      entries_.push_back({layout, make()});
    }
    return entries_.back().volume;
  }

  void trim() {
    std::erase_if(entries_, [](const Entry& entry) { return entry.isFree(); });
  }

 private:
  struct Entry {
    Layout layout;
    std::shared_ptr<Volume> volume;

    bool isFree() const { return volume.use_count() == 1; }
    bool offers(const Layout& wanted) const { return isFree() && layout == wanted; }
  };

  std::vector<Entry> entries_;
};

}  // namespace vxs
