#pragma once

#include "volume/core/progress.hpp"
#include "volume/model/scan.hpp"

namespace vxs {

inline constexpr Int3 kDefaultPhantomSize{208, 256, 224};

/// The built-in sample: a CT-like head made from a formula, in HU, with noise. The head is the same
/// at every `size`, and the same size always gives the same voxels. A calcification in the left
/// hemisphere tells left from right.
Scan makePhantom(Int3 size, Progress& progress);

}  // namespace vxs
