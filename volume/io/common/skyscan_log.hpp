#pragma once

// The logs that Bruker's SkyScan scanners write beside their slices. Their encoding is that of the
// scanner's computer, so only keys and numbers in ASCII are read.

#include "volume/io/common/reader.hpp"

namespace vxs {

/// Whether a log beside a slice is named after it, as `bone_rec.log` is after `bone_rec0042.bmp`.
bool hasLogNamedAfter(const Path& slice);

/// Sets the spacing of a stack of slices from the log of its reconstruction, if one lies beside
/// them, and adds the log to its files. `stride` is the difference between the numbers of
/// neighbouring slices.
void applySkyScanLog(VolumeHeader& header, std::uint64_t stride);

}  // namespace vxs
