// Unit tests for the parts of `batch` that would need several GPUs, many cores or a faulty GPU.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "app/batch/folder_names.hpp"
#include "app/batch/resource_share.hpp"
#include "app/batch/task_queue.hpp"
#include "app/batch/worker.hpp"
#include "app/commands/commands.hpp"
#include "tests/volume/forwarding_engine.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

using namespace app;
using namespace app::batch;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Status = Record::Status;

std::vector<int> threadsOf(const std::vector<unsigned>& masks) {
  std::vector<RankResources> allResources(masks.size());
  for (std::size_t i = 0; i < masks.size(); ++i) allResources[i].cores = masks[i];
  std::vector<int> threads(allResources.size());
  for (std::size_t i = 0; i < allResources.size(); ++i)
    threads[i] = shareOf(allResources, i).threads;
  return threads;
}

TEST(Shares, EachCoreIsCountedOnce) {
  EXPECT_THAT(threadsOf({0xFFFF, 0xFFFF, 0xFFFF}), ElementsAre(6, 5, 5));
  EXPECT_THAT(threadsOf({0x00FF, 0xFF00, 0x00FF}), ElementsAre(4, 8, 4));  // socket-bound ranks
  EXPECT_THAT(threadsOf({0x000F, 0x00F0}), ElementsAre(4, 4));
  EXPECT_THAT(threadsOf({0b11, 0b11, 0b11}), ElementsAre(1, 1, 1));
}

TEST(Shares, MemoryIsAPartOfTheHostsAndOfASharedGpus) {
  const std::vector<RankResources> allResources{
      {1, 1000, {'a'}, 90}, {1, 800, {'b'}, 90}, {1, 900, {'a'}, 80}, {1, 1000}};
  EXPECT_EQ(shareOf(allResources, 0).memory, 40U);
  EXPECT_EQ(shareOf(allResources, 1).memory, 200U);
  EXPECT_EQ(shareOf(allResources, 2).memory, 40U);
  EXPECT_EQ(shareOf(allResources, 3).memory, 200U);
}

/// An engine that faults on a scan 9 voxels wide. As with CUDA, every later upload fails too.
class FaultyGpu final : public ForwardingEngine {
 public:
  explicit FaultyGpu(bool& faulted) : faulted_(faulted) {}

  VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) override {
    faulted_ = faulted_ || source->size().x == 9;
    if (faulted_) throw Error("an illegal address");
    return ForwardingEngine::upload(source, role);
  }

 private:
  bool& faulted_;
};

class GpuFaults : public testing::Test {
 protected:
  GpuFaults() {
    Progress progress;
    for (const int width : {8, 9, 10, 9, 11}) {
      Request phantom;
      phantom.phantomSize = {width, 8, 8};
      phantom.outputs.volume =
          inputs_.emplace_back(folder_ / (std::to_string(inputs_.size()) + ".nii"));
      runPhantom(phantom, progress);
    }
  }
  ~GpuFaults() override { std::filesystem::remove_all(folder_); }

  /// Runs the batch in one process, and returns each row's failure reason, or "" for success.
  std::vector<std::string> run(EngineOptions::Choice choice) {
    bool faulted = false;
    const auto makeEngine = [&](const EngineOptions& options) -> gl::Backend {
      ++engines;
      if (!faulted) return {std::make_unique<FaultyGpu>(faulted), nullptr, "CUDA", ""};
      if (options.choice == EngineOptions::Choice::Cuda) throw Error("no GPU can be used");
      return {cpu::makeEngine(), nullptr, "CPU", ""};
    };
    Request request;
    request.steps = {parseStep("invert")};
    request.engine.choice = choice;
    OutFolder out(folder_ / "out");
    out.claim();
    TaskQueue queue(assignFolders(inputs_, {}, out));
    Worker worker(request, out, "started", makeEngine);
    Progress progress;
    for (auto task = queue.exchange({}); task;) task = queue.exchange(worker.run(*task, progress));
    std::vector<std::string> reasons;
    for (const Task& task : queue.results()) {
      EXPECT_EQ(task.record.status, task.record.reason.empty() ? Status::Done : Status::Failed);
      reasons.push_back(task.record.reason);
    }
    return reasons;
  }

  int engines = 0;

 private:
  static Path makeFolder() {
    std::string name = testing::TempDir() + "batch-XXXXXX";
    return mkdtemp(name.data());
  }

  Path folder_ = makeFolder();
  std::vector<Path> inputs_;
};

TEST_F(GpuFaults, TheCpuDoesTheRest) {
  EXPECT_THAT(run(EngineOptions::Choice::Auto), ElementsAre("", "an illegal address", "", "", ""));
  EXPECT_EQ(engines, 2);
}

TEST_F(GpuFaults, WhereCudaIsDemandedEachRunGetsFurther) {
  const auto onCuda = [&] { return run(EngineOptions::Choice::Cuda); };
  EXPECT_THAT(onCuda, ThrowsMessage<Error>(HasSubstr("no GPU can be used\n3 of 5 inputs")));
  EXPECT_THAT(onCuda, ThrowsMessage<Error>(HasSubstr("no GPU can be used\n1 of 5 inputs")));
  EXPECT_THAT(onCuda(), ElementsAre("", "an illegal address", "", "an illegal address", ""));
}

}  // namespace
}  // namespace vxs::test
