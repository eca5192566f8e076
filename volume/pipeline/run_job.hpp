#pragma once

#include "volume/pipeline/job_spec.hpp"

namespace vxs {

/// Provides a job's engine. It is asked once, after the input's headers and the outputs' names have
/// been checked.
using EngineSource = std::function<Engine&(const Steps& steps)>;

/// Runs a job on its one input: loads it, plans the memory, runs the steps in core or out of core,
/// and exports all outputs or none. Returns what the `measure` steps recorded.
std::vector<Measure> runJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
                            const NoticeSink& notify);

/// Describes how `runJob` would run the job within its memory, and writes nothing.
std::string planJob(const JobSpec& spec, const EngineSource& engineFor, Progress& progress,
                    const NoticeSink& notify);

}  // namespace vxs
