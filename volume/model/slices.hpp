#pragma once

#include <algorithm>
#include <functional>

#include "volume/model/host_volume.hpp"

// Callbacks that read and write volumes slab by slab, for out-of-core processing.
namespace vxs {

/// Fills `out` with some slices. Asking in order is fastest. One thread at a time may call it.
using SliceSource = std::function<void(Slices slices, std::span<std::byte> out)>;
/// Consumes the next whole slices of a volume, in order.
using SliceSink = std::function<void(std::span<const std::byte> voxels)>;

/// Wraps a volume in memory as a `SliceSource`. A null volume gives an empty function.
inline SliceSource slicesOf(std::shared_ptr<const HostVolume> volume) {
  if (!volume) return {};
  return [volume = std::move(volume)](Slices slices, std::span<std::byte> out) {
    std::ranges::copy(volume->bytes(slices), out.begin());
  };
}

}  // namespace vxs
