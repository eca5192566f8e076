#pragma once

#include "volume/document/source.hpp"

namespace vxs {

/// Calls `findVolumes`, and suggests `--raw` options if the file is in no known format.
VolumeReaders findInputVolumes(const ImageInput& input, Progress& progress);

/// One of a job's images, of which only the headers have been read.
class InputSource {
 public:
  /// Throws a `UsageError` if the input has several volumes and its options choose none. With
  /// `takesFirstTimePoint`, the time points of one series need no choice.
  InputSource(ImageInput input, bool takesFirstTimePoint, Progress& progress);

  const std::string& name() const { return input_.name; }
  const VolumeHeader& header() const { return reader_->header(); }
  SourceLink link() const {
    return {input_.path, input_.options, header().identity, header().files};
  }

  /// Describes the image from its headers, for planning.
  Scan outline() const;
  /// The outline with its DICOM origin, which labels are placed by. This reads a file.
  Scan outlineWithOrigin() const;
  Scan load(Progress& progress) const { return loadScan(*reader_, input_.options, progress); }
  /// Tilted or uneven slices are loaded whole even so.
  StreamedScan stream(Progress& progress) const;

  /// Whether its slices are tilted or uneven, and must be resampled.
  bool isRestacked() const;
  /// The host memory that stays in use after `load`, and after `stream`.
  std::size_t bytesLoaded() const;
  std::size_t bytesStreamed() const;
  /// The host memory that reading takes for a while, beside those.
  std::size_t bytesWhileReading() const;

 private:
  ImageInput input_;
  std::shared_ptr<VolumeReader> reader_;
};

}  // namespace vxs
