#pragma once

#include "volume/io/dicom/contours.hpp"
#include "volume/io/dicom/data_set.hpp"

namespace vxs::dicom {

/// Collects labels as runs on the frames of a DICOM SEG or the planes of a structure set. For a
/// tilted or uneven series, frames lie on the source images and not on the resampled grid, so that
/// other programs can overlay them on those images.
class LabelFrames {
 public:
  /// The runs of each label, by the index of each frame in which it occurs.
  using Segments = std::map<Level, std::map<int, Runs>>;

  explicit LabelFrames(OutputHeader header);

  /// Takes the next whole slices of stored labels, one layer after the other.
  void add(std::span<const std::byte> samples);

  const OutputHeader& header() const { return header_; }
  Segments& segments() { return segments_; }
  int count() const { return static_cast<int>(planes_.size()); }
  /// A grid of one slice, on a frame.
  Grid gridOf(int frame) const;
  SegmentCoding codingOf(Level label) const;

  /// Adds the patient, the study and a new series, which is named after the labels.
  void addSeriesTo(const Item& data, std::string_view modality) const;
  /// Says what the user should know about where the frames lie, or nothing.
  std::string notice() const;

 private:
  struct Plane {
    glm::dvec3 position;
    Int3 corner;  ///< The label voxel under the first pixel; it may lie outside the label volume.
  };

  void addRuns(std::span<const Level> slice, int plane);

  OutputHeader header_;
  Grid frameGrid_;
  std::vector<Plane> planes_;
  int slices_ = 0;
  int nextPlane_ = 0;
  Segments segments_;
};

/// Lets an item hold a label's name, even if the patient's details are in another character set.
void declareUtf8(const Item& item);

}  // namespace vxs::dicom
