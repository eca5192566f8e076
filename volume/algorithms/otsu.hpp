#pragma once

#include "volume/compute/engine.hpp"

namespace vxs {

/// Otsu's method: splits a histogram into the `classes` with the greatest between-class variance,
/// and returns the last bin of each class but the brightest. Of equally good splits it takes the
/// lowest. It makes fewer classes if fewer bins are occupied.
std::vector<int> otsuLevels(const Histogram& histogram, int classes);

}  // namespace vxs
