#pragma once

#include <map>

#include "volume/io/dicom/stacks.hpp"

// A lost first or last slice leaves no gap in its series, so only its file can show it.
namespace vxs::dicom {

/// Of files that are not DICOM or cannot be opened, those that look like the slices beside them.
/// One that is named like them, or is blank under their ending, counts as damaged.
std::vector<Unusable> lookAlikes(const std::vector<Path>& others, const std::vector<Image>& images);

struct Losses {
  /// The damaged files of each series that has sound slices too, by its UID.
  std::map<std::string, std::vector<Unusable>> bySeries;
  /// Those of each other series. Files that do not name their series go by their folder.
  std::map<std::string, std::vector<Unusable>> ofWholeSeries;
};

/// A damaged file that does not name its series is laid to each series that it may belong to, by
/// its name and folder.
Losses assignLosses(const std::vector<Unusable>& unusable, const std::vector<FoundStack>& stacks);

/// For a volume that has `soundVoxels` and lacks these files.
Defect defectOf(const std::vector<Unusable>& lost, std::int64_t soundVoxels,
                std::optional<std::int64_t> voxelsOfASlice);

}  // namespace vxs::dicom
