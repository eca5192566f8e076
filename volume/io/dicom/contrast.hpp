#pragma once

#include "volume/io/dicom/frames.hpp"

namespace vxs::dicom {

/// Sets what tells the volumes of a series apart: `repetition`, `contrast` and `dimensionIndices`.
void readContrast(DcmItem& data, const Frame& frame, Image& image);

}  // namespace vxs::dicom
