#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "volume/core/progress.hpp"

namespace vxs {

/// One thread that runs jobs in the order they were posted. The destructor waits for all of them.
class Worker {
 public:
  /// A job must not throw.
  using Job = std::function<void(Progress&)>;

  enum class Kind {
    /// The job always runs, even if its `Progress` was cancelled while it waited.
    Ordered,
    /// The job is superseded by a newer job of this kind, like a preview under a moving slider. If
    /// it is last in the queue then, it is dropped. If it is running, it is cancelled
    /// `kPreviewGracePeriod` after its start, so that quick previews still show and slow ones give
    /// way.
    Latest,
  };
  static constexpr std::chrono::milliseconds kPreviewGracePeriod{400};

  void post(Job job, Kind kind = Kind::Ordered);
  /// Cancels the progress of the running job and of all that wait.
  void cancelAll();
  /// The progress of the running job, if there is one.
  std::optional<double> fraction() const;

 private:
  struct Entry {
    Job job;
    Kind kind;
    Progress progress;
  };

  void runJobs(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::unique_ptr<Entry>> waiting_;
  std::unique_ptr<Entry> running_;
  Progress::Clock::time_point runningSince_;
  /// The thread comes last, so that it starts after the other members and is joined before they go.
  std::jthread thread_{[this](const std::stop_token& stop) { runJobs(stop); }};
};

}  // namespace vxs
