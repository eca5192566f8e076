#pragma once

#include <dcmtk/dcmdata/dcfilefo.h>

#include "volume/io/dicom/image.hpp"

// Access to the frames of a parsed DICOM file, classic or enhanced multi-frame.
namespace vxs::dicom {

/// Thrown for an image that was never meant as a slice of a greyscale volume, such as a colour
/// picture. Any other `Error` from these functions means that a real slice is lost.
class NotASlice : public Error {
 public:
  using Error::Error;
};

/// Finds a frame's attributes: in its own functional groups, in the shared ones, or, in a classic
/// file, in the data set itself.
class Frame {
 public:
  Frame(DcmItem& data, DcmItem* own, DcmItem* shared) : data_(&data), groups_{own, shared} {}

  DcmItem& group(const DcmTagKey& sequence) const;
  /// The frame's own functional groups, then the shared ones. Either may be null.
  const std::array<DcmItem*, 2>& groups() const { return groups_; }

 private:
  DcmItem* data_;
  std::array<DcmItem*, 2> groups_;
};

/// Lists a file's frames. Throws an `Error` if only some have per-frame groups.
std::vector<Frame> framesOf(DcmItem& data);

/// Sets what tells the volumes of a series apart: `repetition`, `contrast` and `dimensionIndices`.
void readContrast(DcmItem& data, const Frame& frame, Image& image);

/// Returns a slice header for each frame, or for each tile of a mosaic. Throws an `Error` if the
/// frames cannot be slices, and a `FileError` if the file is too short for their pixels.
std::vector<Image> describeFrames(const Path& path, DcmFileFormat& file);

bool isSegmentation(DcmItem& data);

}  // namespace vxs::dicom
