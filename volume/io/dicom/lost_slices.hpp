#pragma once

#include <map>

#include "volume/io/dicom/stacks.hpp"

// Detects missing slices from damaged files, as a lost first or last slice leaves no gap.
namespace vxs::dicom {

/// Finds the unreadable or non-DICOM files that resemble the slices beside them. A file counts as
/// damaged if it is named like those slices, or has their extension and is zeroed or unopenable.
std::vector<Unusable> findSuspectedSlices(const std::vector<Path>& others,
                                          const std::vector<Image>& images);

struct LostSlices {
  /// The damaged files of each series that also has readable slices, by series UID.
  std::map<std::string, std::vector<Unusable>> bySeries;
  /// The damaged files of series with no readable slice, by series UID or else by folder.
  std::map<std::string, std::vector<Unusable>> ofWholeSeries;
};

/// Assigns damaged files to series. A file without a series UID goes to every series that its name
/// and folder suggest.
LostSlices assignLostSlices(const std::vector<Unusable>& unusable,
                            const std::vector<FoundStack>& stacks);

/// Builds the `Defect` of a volume that has `readableVoxels` readable voxels and lacks `lost`
/// files.
Defect defectOf(const std::vector<Unusable>& lost, std::int64_t readableVoxels,
                std::optional<std::int64_t> voxelsOfASlice);

}  // namespace vxs::dicom
