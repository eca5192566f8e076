#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

/// Whether the first bytes of a file are those of a zip archive.
bool hasZipSignature(std::string_view head);

/// Unpacks an archive into a private temporary folder, and finds its volumes with
/// `search.openFolder`. The folder is removed with the last reader. Errors name files by their path
/// in the archive.
VolumeReaders openZip(const Path& path, const Search& search);

Format zipFormat();

}  // namespace vxs
