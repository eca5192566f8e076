#pragma once

#include "app/batch/task.hpp"
#include "volume/ops/step.hpp"
#include "volume/pipeline/job_spec.hpp"

namespace vxs::app::batch {

/// Returns the text of results.csv, with a row for each task. Each measuring step of `spec` has its
/// columns even if no input reached it; the columns of a workspace's own steps come after them.
std::string resultsTable(const std::vector<Task>& tasks, const JobSpec& spec);
/// Returns the same results as an HTML page, with links to each input's own report.
std::string resultsReport(const std::vector<Task>& tasks, const JobSpec& spec);
/// Throws a `UsageError` for a name in `spec.batch.columns` that none of its steps gives.
void checkResultColumns(const JobSpec& spec);

/// Returns the text of an anonymous batch's `key.csv`, with a row for each input of any run.
std::string keyTable(const std::vector<Record>& records);

}  // namespace vxs::app::batch
