#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

/// FreeSurfer's volumes.
Format mghFormat();

}  // namespace vxs
