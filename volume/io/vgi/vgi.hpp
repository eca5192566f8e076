#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

/// Volume Graphics' description of raw voxels, which Nikon's and other industrial scanners write.
Format vgiFormat();

}  // namespace vxs
