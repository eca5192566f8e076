#pragma once

#include "app/common/request.hpp"

namespace vxs::app {

/// Supplies the engine. It is called once, after the input's headers and output names are checked.
using EngineSource = std::function<Engine&(const Steps& steps)>;

/// Implements `process`: runs the steps on one input, and exports all its outputs or none. Returns
/// what the `measure` steps recorded.
std::vector<Measure> processInput(const Request& request, const EngineSource& engineFor,
                                  Progress& progress);

}  // namespace vxs::app
