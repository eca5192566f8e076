#pragma once

#include <dcmtk/dcmdata/dcfilefo.h>

#include "volume/io/dicom/image.hpp"

// The frames of a parsed file.
namespace vxs::dicom {

/// The pixels are of a kind that is no slice of a greyscale volume. Any other `Error` from here
/// means that a slice is lost.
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
  /// Its own functional groups, then the shared ones. Either may be null.
  const std::array<DcmItem*, 2>& groups() const { return groups_; }

 private:
  DcmItem* data_;
  std::array<DcmItem*, 2> groups_;
};

/// Throws an `Error` if there are several and the file does not say where each lies.
std::vector<Frame> framesOf(DcmItem& data);

/// One for each of `framesOf`. Throws an `Error` with the reason why they cannot be slices.
std::vector<Image> describeFrames(const Path& path, DcmFileFormat& file);

/// Parses all that comes before the pixels.
OFCondition loadHeader(const Path& path, DcmFileFormat& file);

/// Throws a `FileError` if the file is too short for the pixels of its frames.
void requirePixels(const std::vector<Image>& frames, DcmFileFormat& file);

bool isSegmentation(DcmItem& data);

}  // namespace vxs::dicom
