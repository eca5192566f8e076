#pragma once

#include "volume/pipeline/job_export.hpp"
#include "volume/pipeline/job_input.hpp"

namespace vxs {

/// How `process` will run within its budget, worked out from the headers alone.
struct JobPlan {
  MemoryRequirement whole;               ///< The memory needed to run in core.
  std::vector<PlannedPass> passes = {};  ///< The out-of-core passes; empty if `whole` fits.
  std::uint64_t scratchBytes = 0;
  /// The error that a later step would give if a crop to a label removed nothing; or empty.
  std::string errorIfUncropped = {};
};

/// Plans a job. Throws `OutOfMemory`, with the amount needed, if it cannot run within `budget`.
JobPlan planOf(const JobInput& job, JobExport& outputs, Engine& engine, const MemoryBudget& budget,
               ScratchFolder& scratch, const JobSpec& spec);

std::vector<std::string> noticesOf(const JobPlan& plan, const MemoryBudget& budget,
                                   const JobSpec& spec);
std::string describe(const JobPlan& plan, const MemoryBudget& budget, const ScratchFolder& scratch);

}  // namespace vxs
