#pragma once

#include "volume/core/scan.hpp"
#include "volume/io/dicom/origin.hpp"

namespace vxs::dicom {

/// A random UID, which tells nothing of the machine or the time.
std::string newUid();

/// Where the DICOM exports of one scan belong. Those that share this share a study and a frame of
/// reference: the scan's own, or new ones if it has none or they are `anonymous`.
struct Study {
  Study(const Scan& scan, bool anonymize);

  /// The one of `images` that lies nearest to a slice of `grid`. There must be some.
  const ImageReference& imageNearest(const Grid& grid, int slice) const;

  /// Whether that image has its pixels exactly where the slice has.
  bool coincides(const Grid& grid, int slice) const;
  /// The source's image from which a slice of `grid` was made. There must be an `origin`.
  const ImageReference& sourceImageOf(const Grid& grid, int slice) const;
  /// Whether `grid` has the voxels that tilted or uneven `images` were resampled to when they were
  /// read.
  bool isRestackedFromImages(const Grid& grid) const;

  /// Whether the source says that its pixels show text.
  bool hasBurntInText() const;

  std::shared_ptr<const Origin> origin;  ///< Null unless the scan came from DICOM.
  bool anonymous;
  std::string uid;
  std::string frameOfReference;
  /// The series that exports refer to: the source if they may, else the last one written, or none.
  std::string seriesUid;
  std::vector<ImageReference> images;
  Grid imageGrid;  ///< The size and spacing of their pixels.
  bool refersToSource = false;

 private:
  Scan geometry_;  ///< The scan's grids and origin, without its voxels.
};

}  // namespace vxs::dicom
