#pragma once

#include <set>

#include "volume/io/dicom/image.hpp"

namespace vxs::dicom {

struct FoundSeries {
  VolumeReaders volumes;  ///< Sorted by series number, then echo or time; unreadable ones last.
  std::vector<Unusable> unusable;
};

/// Groups the DICOM files among `files` into volumes. Other files are skipped. If `like` is given,
/// only the volumes that share a stack with it are kept.
FoundSeries findSeries(const std::vector<Path>& files, Progress& progress,
                       const PartialResultsCallback& soFar, const Image* like = nullptr);

/// The volumes that `files` form if b-values, echo times and the like do not separate them, and
/// mosaics are not cut up, as in workspaces of format 1.
VolumeReaders stackIgnoringContrast(const std::set<Path>& files);

/// The volumes of the series that `file` belongs to, from the files beside it. A DICOMDIR gives
/// those in and below its folder. Throws if there are none, with the reason.
VolumeReaders openSeriesOf(const Path& file, Progress& progress,
                           const PartialResultsCallback& soFar);

}  // namespace vxs::dicom
