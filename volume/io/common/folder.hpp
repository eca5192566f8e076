#pragma once

#include <array>
#include "volume/io/common/reader.hpp"

namespace vxs {

enum class Depth {
  FolderAlone,
  /// Recurses, but lists only the marker file of a Zarr store, which may have millions of files.
  WithSubfolders,
  WithZarrChunks
};

struct FolderListing {
  /// The regular files and the broken links, sorted. Our own unfinished outputs are left out.
  std::vector<Path> files;
  std::vector<FileError> unreadableFolders;
};

/// Links to folders are followed, unless they lead back to one that is listed anyway or lies above
/// `folder`. Throws if `folder` itself cannot be listed.
FolderListing listFolder(const Path& folder, Depth depth, const Progress& progress);

/// A subfolder that cannot be listed may hold a volume, or a part of one. So each becomes an
/// unreadable volume, and the others get a notice.
void addUnreadableFolders(const FolderListing& listing, VolumeReaders& volumes);

inline constexpr std::array kZarrMarkers{"zarr.json", ".zarray", ".zgroup"};
/// The metadata file that makes `folder` a Zarr array or group, if it has one.
std::optional<Path> zarrMarkerIn(const Path& folder);

}  // namespace vxs
