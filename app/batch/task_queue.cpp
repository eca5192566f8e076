#include "app/batch/task_queue.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/common/report.hpp"

namespace vxs::app::batch {

using Status = Record::Status;

TaskQueue::TaskQueue(std::vector<Task> tasks) : tasks_(std::move(tasks)), ended_(tasks_.size()) {
  for (const Task& task : tasks_) waiting_.push_back(task.row);
  std::ranges::stable_sort(waiting_, {}, [&](std::size_t row) {
    const Status status = tasks_[row].record.status;
    return std::pair(status == Status::Failed, status == Status::Started);
  });
}

std::optional<Task> TaskQueue::exchange(const Report& report) {
  const std::scoped_lock lock(mutex_);
  if (report.ended) enter(*report.ended, report.unchanged);
  if (report.declined) waiting_.push_front(*report.declined);
  if (stopReason_.empty()) stopReason_ = report.stopReason;
  if (!report.stopReason.empty() || waiting_.empty() || closed_) return std::nullopt;
  const std::size_t row = waiting_.front();
  waiting_.pop_front();
  return tasks_[row];
}

void TaskQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

void TaskQueue::enter(const Task& task, bool unchanged) {
  tasks_.at(task.row) = task;
  ended_[task.row] = true;
  const bool failed = task.record.status == Status::Failed;
  using enum JobEvent::Kind;
  const JobEvent::Kind kind = failed ? Failed : (unchanged ? Unchanged : Done);
  report({kind, failed ? task.record.reason : "", task.input},
         fmt::format("{}/{} {}", ++endedCount_, tasks_.size(), nameOf(kind)));
}

std::vector<Task> TaskQueue::results() const {
  const std::scoped_lock lock(mutex_);
  // An earlier failure that could not be retried for lack of an engine counts as a result.
  // Otherwise two scans that each crash the GPU would stop every run from writing its table.
  const auto open = std::ranges::count_if(tasks_, [&](const Task& task) {
    return !ended_[task.row] && (closed_ || task.record.status != Status::Failed);
  });
  if (open == 0) return tasks_;
  throw Error(fmt::format("{}\n{} of {} inputs were not finished; a second run goes on from here.",
                          stopReason_.empty() ? Cancelled().what() : stopReason_, open,
                          tasks_.size()));
}

}  // namespace vxs::app::batch
