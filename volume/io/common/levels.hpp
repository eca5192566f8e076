#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/model/slices.hpp"

namespace vxs {

/// Reads all slices, and turns them into grey levels under one scale. Integer data that spans at
/// most 65,536 levels is kept exactly; anything else is quantised over its range, with a notice.
/// The scan's grid is the header's as it stands.
Scan readLevels(VolumeReader& reader, Progress& progress);

/// A scan whose voxels are read on demand, for out-of-core processing.
struct StreamedScan {
  std::shared_ptr<Scan> scan;  ///< The scan's metadata, without voxels.
  SliceSource values;
  SliceSource labels = {};    ///< Empty if the scan has no labels.
  std::size_t heldBytes = 0;  ///< The host memory that the readers hold while in use.
};

/// Streams the grey levels that `readLevels` would give, after a pass over the file for the range.
StreamedScan streamLevels(const std::shared_ptr<VolumeReader>& reader, Progress& progress);

}  // namespace vxs
