#pragma once

#include "app/common/request.hpp"

namespace vxs::app {

/// Returns the JSON of `--summary` for the result of `steps`. With `--anonymize` it names no input.
std::string summaryOf(const Request& request, const Steps& steps, const State& result,
                      const std::vector<std::string>& notices);

}  // namespace vxs::app
