#pragma once

#include "app/batch/task.hpp"
#include "volume/ops/step.hpp"

namespace vxs::app::batch {

/// Returns the text of results.csv, with a row for each task. Each `measure` step in `steps` has
/// its columns even if no input reached it; the columns of a workspace's own steps come after them.
std::string resultsTable(const std::vector<Task>& tasks, const Steps& steps, bool anonymous);

/// Returns the text of an anonymous batch's `key.csv`, with a row for each input of any run.
std::string keyTable(const std::vector<Record>& records);

}  // namespace vxs::app::batch
