#pragma once

#include "volume/io/common/reader.hpp"

class DcmItem;

namespace vxs::dicom {

class Item;

/// The Segment Description prefix that records a label value that differs from its segment number.
inline constexpr std::string_view kLabelNumberPrefix = "Voxelsmith label ";

inline std::optional<std::int64_t> labelNumberIn(std::string_view description) {
  return description.starts_with(kLabelNumberPrefix)
             ? parseInteger(description.substr(kLabelNumberPrefix.size()))
             : std::nullopt;
}

/// Opens a DICOM SEG as volumes of segment numbers, with a slice per frame position. Segments that
/// overlap are in different volumes, so this reads the pixels. Returns none for any other file.
VolumeReaders openSegmentation(const Path& path);

// The next two functions carry a segment's coded terms and provenance from an imported DICOM SEG to
// an exported one.

/// Reads the coding from an item of the Segment Sequence.
SegmentCoding readCoding(DcmItem& segment);

/// Fills an item of the Segment Sequence. A missing category or type becomes "Tissue". Voxelsmith
/// is named as the algorithm if none is given, or if steps have `edited` the labels.
void writeCoding(const SegmentCoding& coding, bool edited, const Item& segment);

/// The same for an item of a structure set's RT ROI Observations Sequence.
SegmentCoding readObservation(DcmItem& observation);
void writeObservation(const SegmentCoding& coding, const Item& observation);

}  // namespace vxs::dicom
