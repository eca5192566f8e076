#include "volume/core/worker.hpp"

namespace vxs {

void Worker::post(Job job, Kind kind) {
  auto entry = std::make_unique<Entry>();
  entry->job = std::move(job);
  entry->kind = kind;
  const std::scoped_lock lock(mutex_);
  if (kind == Kind::Latest) {
    if (!waiting_.empty() && waiting_.back()->kind == Kind::Latest) waiting_.pop_back();
    if (waiting_.empty() && running_ && running_->kind == Kind::Latest) {
      running_->progress.cancelAt(runningSince_ + kPreviewGracePeriod);
    }
  }
  waiting_.push_back(std::move(entry));
  changed_.notify_one();
}

void Worker::cancelAll() {
  const std::scoped_lock lock(mutex_);
  if (running_) running_->progress.cancel();
  for (const auto& entry : waiting_) entry->progress.cancel();
}

std::optional<double> Worker::fraction() const {
  const std::scoped_lock lock(mutex_);
  return running_ ? std::optional(running_->progress.fraction()) : std::nullopt;
}

void Worker::runJobs(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    running_ = std::move(waiting_.front());
    waiting_.pop_front();
    runningSince_ = Progress::Clock::now();
    lock.unlock();
    running_->job(running_->progress);
    lock.lock();
    running_.reset();
  }
}

}  // namespace vxs
