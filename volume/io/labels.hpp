#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/model/layers.hpp"

// Imports labels, with their names and colours. `volumes` come from `findLabels`.
namespace vxs {

/// Adds labels to those that the scan has, and keeps every overlap. They are resampled by nearest
/// neighbour in patient coordinates, or matched by index if a geometry is unknown and the sizes are
/// equal. Any loss produces a notice.
void attachLabels(Scan& scan, const VolumeReaders& volumes, Progress& progress);
/// Like `attachLabels`, for labels that belong to the scan's other image `image`, and lie on its
/// grid.
void attachLabels(Scan& scan, const std::string& image, const VolumeReaders& volumes,
                  Progress& progress);

/// Whether each voxel of the labels would go to the scan's voxel of the same index.
bool labelsMatchByIndex(const Scan& scan, const VolumeReaders& volumes);

/// Makes a place outside memory for a volume of labels, which is written once and then read.
using LabelStore = std::function<std::pair<SliceSink, SliceSource>()>;

/// Streams labels that match by index, with a layer for each volume. `scan` gets their styles and
/// notices, but no layers. Without a `store`, the files are read again on demand.
std::vector<SlicedLayer> streamLabels(Scan& scan, const VolumeReaders& volumes, Progress& progress,
                                      const LabelStore& store = {});

}  // namespace vxs
