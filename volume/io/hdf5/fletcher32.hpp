#pragma once

#include <cstddef>
#include <span>

namespace vxs::hdf5 {

inline constexpr std::size_t kChecksumBytes = 4;

/// Whether `chunk` ends with HDF5's Fletcher-32 checksum of the bytes before that. The library
/// offers its own only together with its decoders, which do not check a chunk's length.
bool hasRightChecksum(std::span<const std::byte> chunk);

}  // namespace vxs::hdf5
