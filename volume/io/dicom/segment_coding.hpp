#pragma once

#include "volume/core/labels.hpp"

class DcmItem;

// The coded terms and the provenance of a segment, which pass from an imported SEG to an exported
// one.
namespace vxs::dicom {

class Item;

/// From an item of the Segment Sequence.
SegmentCoding readCoding(DcmItem& segment);

/// Fills such an item. What `coding` lacks is described as tissue that Voxelsmith segmented; and so
/// is the algorithm if steps have `edited` the labels.
void writeCoding(const SegmentCoding& coding, bool edited, const Item& segment);

}  // namespace vxs::dicom
