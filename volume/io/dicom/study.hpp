#pragma once

#include "volume/io/dicom/origin.hpp"
#include "volume/model/scan.hpp"

namespace vxs::dicom {

/// A random UID, which tells nothing of the machine or the time.
std::string newUid();

/// The study and frame of reference that all DICOM exports of one scan share. They are the scan's
/// own, or new ones if it has none or the export is `anonymous`.
struct Study {
  Study(const Scan& scan, bool anonymize);

  /// Returns the entry of `images`, which must not be empty, nearest to a slice of `grid`.
  const ImageReference& imageNearest(const Grid& grid, int slice) const;

  /// Whether the pixels of the nearest image coincide with those of a slice of `grid`.
  bool coincides(const Grid& grid, int slice) const;
  /// The source's image from which a slice of `grid` was made. There must be an `origin`.
  const ImageReference& sourceImageOf(const Grid& grid, int slice) const;
  /// Whether `grid` is the one to which tilted or uneven source images were resampled on loading.
  bool isRestackedFromImages(const Grid& grid) const;

  /// Whether the source says that its pixels show text.
  bool hasBurntInText() const;

  std::shared_ptr<const Origin> origin;  ///< Null unless the scan came from DICOM.
  bool anonymous;
  std::string uid;
  std::string frameOfReference;
  /// The series that exports refer to: the source if allowed, else the last one written, or none.
  std::string seriesUid;
  std::vector<ImageReference> images;
  Grid imageGrid;  ///< The size and pixel spacing of `images`.
  bool refersToSource = false;

 private:
  Scan geometry_;  ///< The scan's grids and origin, without its voxels.
};

}  // namespace vxs::dicom
