#pragma once

#include "volume/io/dicom/image.hpp"

namespace vxs::dicom {

/// Places the frames of a multi-frame file that has no functional groups, as RT dose, nuclear
/// medicine, cone-beam CT and cine files are. Each of `frames` starts with the first one's place.
/// Throws an `Error` if a list that describes them has another length.
void placeBareFrames(DcmItem& data, std::vector<Image>& frames);

}  // namespace vxs::dicom
