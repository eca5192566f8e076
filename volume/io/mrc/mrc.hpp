#pragma once

#include "volume/io/common/format.hpp"

namespace vxs {

/// MRC2014, and the older maps of CCP4 and IMOD.
Format mrcFormat();

}  // namespace vxs
