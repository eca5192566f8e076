#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

Format nrrdFormat();

}  // namespace vxs
