#pragma once

#include <optional>

#include "volume/io/common/format.hpp"

namespace vxs {

/// How the voxels lie in a file that does not say so itself. x runs fastest.
struct RawLayout {
  Int3 size;
  SampleType type = SampleType::Uint16;
  std::endian order = std::endian::little;
  std::uint64_t offset = 0;  ///< Bytes before the first voxel.

  std::uint64_t fileBytes() const {
    return offset + static_cast<std::uint64_t>(voxelCount(size)) * bytesOf(type);
  }
  friend bool operator==(const RawLayout&, const RawLayout&) = default;
};

/// The layout in a name such as `tooth_103x94x161_uint8.raw`, which must give both size and type.
std::optional<RawLayout> rawLayoutInName(const Path& path);

/// Opens a raw file. Throws unless the file is exactly as long as `layout` says.
std::shared_ptr<VolumeReader> openRaw(const Path& path, const RawLayout& layout);

/// Opens a file whose layout is in a `.dat` sidecar or in its name. Returns none for any other.
VolumeReaders openDescribedRaw(const Path& path, const Search& search);

Format rawFormat();

}  // namespace vxs
