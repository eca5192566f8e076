#include "volume/core/worker.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <string>

namespace vxs::test {
namespace {

void workUntilCancelled(Progress& progress) {
  try {
    while (true) progress.advance(0);
  } catch (const Cancelled&) {
    return;
  }
}

}  // namespace

TEST(Worker, RunsJobsInOrderAndOnlyTheNewestOfWaitingPreviews) {
  std::string ran;
  std::latch posted(1);
  {
    Worker worker;
    const auto post = [&](char name, Worker::Kind kind) {
      worker.post([&ran, name](Progress& /*progress*/) { ran += name; }, kind);
    };
    worker.post([&](Progress& /*progress*/) { posted.wait(); });
    post('a', Worker::Kind::Latest);
    post('b', Worker::Kind::Latest);
    post('K', Worker::Kind::Ordered);
    post('c', Worker::Kind::Latest);
    post('d', Worker::Kind::Latest);
    posted.count_down();
  }
  EXPECT_EQ(ran, "bKd");
}

TEST(Worker, ANewerPreviewEndsASlowOne) {
  std::latch running(1);
  bool newerRan = false;
  {
    Worker worker;
    worker.post(
        [&](Progress& progress) {
          running.count_down();
          workUntilCancelled(progress);
        },
        Worker::Kind::Latest);
    running.wait();
    worker.post([&](Progress& /*progress*/) { newerRan = true; }, Worker::Kind::Latest);
  }
  EXPECT_TRUE(newerRan);
}

TEST(Worker, CancellingReachesRunningAndWaitingJobsButNotLaterOnes) {
  std::latch running(1);
  Worker worker;
  worker.post([&](Progress& progress) {
    progress.advance(0.25);
    running.count_down();
    workUntilCancelled(progress);
  });
  worker.post([](Progress& progress) { EXPECT_THROW(progress.throwIfCancelled(), Cancelled); });
  running.wait();
  EXPECT_EQ(worker.fraction(), 0.25);
  worker.cancelAll();
  worker.post([](Progress& progress) { EXPECT_NO_THROW(progress.throwIfCancelled()); });
}

}  // namespace vxs::test
