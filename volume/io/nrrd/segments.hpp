#pragma once

#include "volume/io/common/writer.hpp"

// The `SegmentN_` key-value pairs of 3D Slicer's `.seg.nrrd`.
namespace vxs {

/// Reads the names and colours of the segments in one of a file's `layers`.
FileLabelStyles readSegmentPairs(const std::map<std::string, std::string>& pairs, int layer,
                                 int layers);

/// The header lines that describe the labels of all layers.
std::string formatSegmentPairs(const OutputHeader& header);

}  // namespace vxs
