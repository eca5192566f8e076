#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/model/slices.hpp"

namespace vxs {

/// What becomes of values that 65,536 grey levels cannot hold exactly.
enum class Precision {
  Floats,
  Quantised,  ///< They are rounded over their range, as the sources of older workspaces were.
};

/// Reads all slices. Integers that span at most 65,536 levels under one scale become grey levels,
/// and everything else becomes floats. The scan's grid is the header's as it stands.
Scan readVoxels(VolumeReader& reader, Progress& progress, Precision precision = Precision::Floats);

/// The outline of what `readVoxels` will give, from the header alone. Where that depends on the
/// values, it is the outcome that needs most memory.
Scan predictVoxels(const VolumeHeader& header);

/// A scan whose voxels are read on demand, for out-of-core processing.
struct StreamedScan {
  std::shared_ptr<Scan> scan;  ///< The scan's metadata, without voxels.
  SliceSource values;
  std::vector<SliceSource> labels = {};  ///< The voxels of each of the scan's layers.
  std::size_t heldBytes = 0;             ///< The host memory that the readers hold while in use.
  /// The voxels of the scan's other images, which must lie on its grid.
  std::map<std::string, SliceSource> images = {};
};

/// Streams the voxels that `readVoxels` would give, after a pass over the file for the range.
StreamedScan streamVoxels(const std::shared_ptr<VolumeReader>& reader, Progress& progress,
                          Precision precision = Precision::Floats);

}  // namespace vxs
