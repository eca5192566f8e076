#pragma once

#include <deque>
#include <mutex>

#include "app/batch/task.hpp"

namespace vxs::app::batch {

/// Rank 0's thread-safe queue of waiting tasks, with the results of finished ones.
class TaskQueue {
 public:
  /// Tasks are dispatched in order, but those that failed or never ended in an earlier run go last,
  /// so that a scan that crashes the program does not block the others in every run.
  explicit TaskQueue(std::vector<Task> tasks);

  /// Records and prints a rank's report, and returns its next task if the rank can take one.
  std::optional<Task> exchange(const Report& report);
  void close();

  /// Returns all tasks once the ranks are done. Throws an `Error` if any task has no result.
  std::vector<Task> results() const;

 private:
  void enter(const Task& task, bool unchanged);

  mutable std::mutex mutex_;
  std::vector<Task> tasks_;
  std::deque<std::size_t> waiting_;
  std::vector<bool> ended_;
  std::size_t endedCount_ = 0;
  std::string stopReason_;
  bool closed_ = false;
};

}  // namespace vxs::app::batch
