#pragma once

#include "app/request.hpp"

namespace vxs::app {

/// The JSON of `--summary`, for the state that `steps` gave. An anonymous one names no input.
std::string summaryOf(const Request& request, const Steps& steps, const State& result,
                      const std::vector<std::string>& notices);

}  // namespace vxs::app
