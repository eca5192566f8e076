#pragma once

#include "volume/io/open.hpp"

// Reading a region of interest, or a downsampled overview, of a volume too large to load.
namespace vxs {

/// The grid that `loadScan` would give, before any change of geometry.
Grid gridAsLoaded(const VolumeHeader& header);

/// Like `loadScan`, for a region of interest. A binned voxel is the in-plane mean over the middle
/// slice of its bin, read from a coarser pyramid level if the file has one. A
/// tilted or uneven stack is first loaded whole.
Scan loadRegionOfInterest(VolumeReader& reader, const RegionOfInterest& roi,
                          const InputOptions& options, Progress& progress);

/// Like `attachLabels`, but reads only the scan's region if the labels lie on the whole grid.
void attachMatchingLabels(Scan& scan, const VolumeReaders& labels, Progress& progress);

}  // namespace vxs
