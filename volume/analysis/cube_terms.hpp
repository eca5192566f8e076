#pragma once

#include <vector>

#include "volume/compute/kernels/region_shapes.hpp"

namespace vxs {

/// The terms of each of the 256 patterns of a cube's corners, which are numbered by the bits x, y,
/// z.
const std::vector<kernels::CubeTerms>& cubeTerms();

}  // namespace vxs
