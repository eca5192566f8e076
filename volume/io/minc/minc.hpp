#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

Format mincFormat();

}  // namespace vxs
