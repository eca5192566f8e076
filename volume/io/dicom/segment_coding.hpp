#pragma once

#include "volume/model/labels.hpp"

class DcmItem;

// Carries a segment's coded terms and provenance from an imported DICOM SEG to an exported one.
namespace vxs::dicom {

class Item;

/// Reads the coding from an item of the Segment Sequence.
SegmentCoding readCoding(DcmItem& segment);

/// Fills an item of the Segment Sequence. A missing category or type becomes "Tissue". Voxelsmith
/// is named as the algorithm if none is given, or if steps have `edited` the labels.
void writeCoding(const SegmentCoding& coding, bool edited, const Item& segment);

}  // namespace vxs::dicom
