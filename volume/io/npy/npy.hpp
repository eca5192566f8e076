#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

Format npyFormat();

}  // namespace vxs
