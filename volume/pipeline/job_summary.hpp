#pragma once

#include "volume/pipeline/job_spec.hpp"

namespace vxs {

/// Returns the JSON of `--summary` for the result of `steps`. With `--anonymize` it names no input.
std::string summaryOf(const JobSpec& spec, const Steps& steps, const State& result,
                      const std::vector<std::string>& notices);

}  // namespace vxs
