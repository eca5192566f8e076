#pragma once

#include "volume/io/common/reader.hpp"

namespace vxs {

/// Whether the first bytes of a file are those of a zip archive.
bool hasZipSignature(std::string_view head);

using FolderOpener =
    std::function<VolumeReaders(const Path& folder, const PartialResultsCallback& soFar)>;

/// Unpacks an archive into a private temporary folder, and finds its volumes with `openFolder`. The
/// folder is removed with the last reader. Errors name files by their path in the archive.
VolumeReaders openZip(const Path& path, const FolderOpener& openFolder, Progress& progress,
                      const PartialResultsCallback& soFar);

}  // namespace vxs
