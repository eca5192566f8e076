#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

#include "volume/core/error.hpp"

namespace vxs {

/// Progress reporting and cancellation for a running task. Every member is thread-safe.
class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  Progress() = default;
  /// Tracks a subtask, which has its own stages but is cancelled whenever `parent` is.
  explicit Progress(const Progress* parent) : parent_(parent) {}

  /// Requests cancellation. This is safe to call from a signal handler.
  void cancel() { deadline_ = Clock::time_point::min(); }
  /// Cancels work that is still running at `deadline`. Never postpones an earlier cancellation.
  void cancelAt(Clock::time_point deadline) {
    auto current = deadline_.load();
    while (deadline < current && !deadline_.compare_exchange_weak(current, deadline)) {
    }
  }
  bool isCancelled() const {
    for (const Progress* task = this; task != nullptr; task = task->parent_) {
      if (Clock::now() >= task->deadline_.load()) return true;
    }
    return false;
  }
  void throwIfCancelled() const {
    if (isCancelled()) throw Cancelled();
  }

  /// Starts a new stage, such as one step or one file, that takes about this many `passes`.
  void restart(double passes = 1) {
    fraction_ = 0;
    passes_ = passes;
  }
  /// Records that a further `share` of a pass is done. Throws `Cancelled`.
  void advance(double share) {
    fraction_ += share / passes_;
    throwIfCancelled();
  }
  /// How much of the present stage is done, from 0 to 1.
  double fraction() const { return std::min<double>(fraction_, 1); }

 private:
  const Progress* parent_ = nullptr;
  std::atomic<Clock::time_point> deadline_{Clock::time_point::max()};
  std::atomic<double> fraction_{0};
  std::atomic<double> passes_{1};
};

}  // namespace vxs
