// Naive voxel-by-voxel reference filters, against which the engines are tested.
#pragma once

#include "tests/support/volumes.hpp"
#include "volume/compute/engine.hpp"
#include "volume/compute/kernels/separable.hpp"

namespace vxs::test {

Volume convolved(const Volume& in, const SeparableKernel& kernel);
Volume medianOf(const Volume& in, Int3 radius);

}  // namespace vxs::test
