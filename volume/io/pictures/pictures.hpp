#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

/// Stacks of PNG, BMP or JPEG slices.
Format picturesFormat();

}  // namespace vxs
