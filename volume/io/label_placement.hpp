#pragma once

#include "volume/io/common/reader.hpp"

// Places the voxels of a label file on a scan's grid.
namespace vxs {

/// Whether each voxel of the labels would go to the scan's voxel of the same index.
bool labelsMatchByIndex(const Scan& scan, const VolumeHeader& labels);

/// Places the layers of label files, and collects what the user should know about that.
class LabelPlacement {
 public:
  explicit LabelPlacement(const Scan& scan) : scan_(scan) {}

  /// Throws a `FileError` if the labels cannot belong to the scan. Call it before reading them.
  void check(const VolumeHeader& labels);
  /// Resamples `voxels`, which are in the file's index order, by nearest neighbour. Returns
  /// null if all their labels lie outside the scan.
  std::shared_ptr<HostVolume> place(const VolumeHeader& labels, std::shared_ptr<HostVolume> voxels,
                                    Progress& progress);
  /// Returns the notices. Throws a `FileError` if all labels of a file lay outside the scan.
  std::vector<std::string> finish();

 private:
  struct Counts {
    std::int64_t all = 0;
    std::int64_t outside = 0;
  };

  const Scan& scan_;
  std::map<Path, Counts> labelledByFile_;
  std::vector<std::string> notices_;
};

}  // namespace vxs
