#pragma once

#include "volume/io/common/thumbnail.hpp"
#include "volume/io/raw/raw.hpp"

// Guesses the layout of a raw file, for a user who does not know it.
namespace vxs {

struct RawGuess {
  RawLayout layout;
  /// Whether this layout makes voxels resemble their neighbours on all three axes, as in a scan.
  bool convincing = false;
};

/// Up to eight layouts that fit the file's length, best first. One in the file's name comes first;
/// the rest are ranked by how smooth they make the volume. Only samples of the file are read.
std::vector<RawGuess> guessRawLayouts(const Path& path, Progress& progress);

/// Previews a slice under `layout`, even if that does not fit the file. Missing bytes read as 0.
Thumbnail previewRaw(const Path& path, const RawLayout& layout, int slice, int side);

}  // namespace vxs
