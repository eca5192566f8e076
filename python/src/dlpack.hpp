#pragma once

#include <nanobind/ndarray.h>

#include "python/src/engines.hpp"
#include "volume/pipeline/arrays.hpp"

namespace vxs::python {

using InputArray = nanobind::ndarray<nanobind::ro>;
using OutputArray = nanobind::ndarray<>;

/// Views an array that is indexed [k, j, i]. Throws a `UsageError` unless `engine` can take it.
ArrayView viewOf(const InputArray& array, const SharedEngine& engine);

/// A new dense array on the engine's GPU, which owns its memory.
OutputArray allocateOnGpu(SharedEngine& engine, Int3 size, SampleType type);

}  // namespace vxs::python
