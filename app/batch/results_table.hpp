#pragma once

#include "app/batch/task.hpp"
#include "volume/ops/step.hpp"

namespace vxs::app::batch {

/// The text of results.csv, with a row for each task. The measures of `steps` have their columns
/// even if no input got that far; those that a workspace brought come after them.
std::string resultsTable(const std::vector<Task>& tasks, const Steps& steps, bool anonymous);

/// Returns the text of an anonymous batch's `key.csv`, with a row for each input of any run.
std::string keyTable(const std::vector<Record>& records);

}  // namespace vxs::app::batch
