#include "tests/support/streaming.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <future>

#include "tests/volume/forwarding_engine.hpp"
#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/compute/volume_pool.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs::test {
namespace {

using testing::HasSubstr;

TEST(Streaming, EveryStepEqualsTheWhole) {
  expectEveryStepStreamedAsWhole(*cpu::makeEngine(), VoxelType::Uint16);
}

TEST(Streaming, EveryStepOnFloatsEqualsTheWhole) {
  expectEveryStepStreamedAsWhole(*cpu::makeEngine(), VoxelType::Float32);
}

TEST(Streaming, RandomListsEqualTheWhole) {
  expectRandomListsStreamedAsWhole(*cpu::makeEngine(), 1, 100);
}

/// Tracks its peak memory use, including the free volumes in its pool.
class MeteredEngine final : public ForwardingEngine {
 public:
  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    const auto held = pool_.acquire(layout, wanted, [&] {
      ForwardingEngine::trim();
      return metered(std::make_shared<Held>(ForwardingEngine::recycle(layout, {})),
                     bytesFor(layout.size) * bytesOf(layout.type) / sizeof(Level));
    });
    return {held, held->voxels.get()};
  }
  std::unique_ptr<SlabUploader> makeSlabUploader(const Layout& layout) override {
    return std::make_unique<MeteredUploader>(
        metered<SlabUploader>(ForwardingEngine::makeSlabUploader(layout),
                              bytesFor(layout.size) * bytesOf(layout.type) / sizeof(Level)));
  }
  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    const bool isFixedTable = bytes == scratch_bytes::levelTable() ||
                              bytes == scratch_bytes::histogram() ||
                              bytes == scratch_bytes::labelStatistics();
    return metered(ForwardingEngine::allocateScratch(bytes), isFixedTable ? 0 : bytes);
  }
  void trim() override { pool_.trim(); }

  std::size_t peak = 0;

 private:
  struct Held {
    explicit Held(std::shared_ptr<Voxels> own) : voxels(std::move(own)) {}

    std::shared_ptr<Voxels> voxels;
    ContentVersion version;
  };
  struct MeteredUploader final : SlabUploader {
    explicit MeteredUploader(std::shared_ptr<SlabUploader> own) : inlet(std::move(own)) {}
    void fill(const SliceSource& source, Slices slices, const Voxels* earlier,
              int shared) override {
      inlet->fill(source, slices, earlier, shared);
    }
    std::shared_ptr<Voxels> voxels() const override { return inlet->voxels(); }

    std::shared_ptr<SlabUploader> inlet;
  };

  template <typename Thing>
  std::shared_ptr<Thing> metered(std::shared_ptr<Thing> thing, std::size_t bytes) {
    peak = std::max(peak, held_ += bytes);
    return {thing.get(), [this, thing, bytes](Thing*) mutable {
              thing.reset();
              held_ -= bytes;
            }};
  }

  std::size_t held_ = 0;
  Pool<Held> pool_;
};

class StreamPlan : public testing::Test {
 protected:
  /// An allowance for label sets, weights and other small tables, which plans do not count.
  static constexpr std::size_t kSmallTables = 20'000;
  static constexpr Int3 kSize{64, 48, 160};

  /// Runs a recipe out of core, or only plans it in a dry run, and returns its passes.
  std::vector<PlannedPass> stream(const std::string& recipe, std::size_t memory, bool isDryRun) {
    StreamRun run{engine, MemoryBudget(engine, memory), scratch, progress, isDryRun};
    Streamer streamer(run,
                      {std::make_shared<Scan>(*scan), [&](Slices slices, std::span<std::byte> out) {
                         slicesRead += slices.count;
                         slicesOf(scan->voxels)(slices, out);
                       }});
    applySteps(streamer, parseRecipe(recipe, "test"));
    streamer.run(
        {.purpose = "the test",
         .outputs = {{{kScanName, sink}}, streamer.plannedLayers() > 0 ? sink : SliceSink()}});
    return run.passes;
  }

  MeteredEngine engine;
  /// Noise is a near worst case: it has almost as many runs and components as a checkerboard.
  std::shared_ptr<const Scan> scan =
      scanOf(noise(kSize, 1), {.size = {}, .spacing = {0.5, 0.8, 1.1}});
  TemporaryFolder folder;
  ScratchFolder scratch{folder / ""};
  Progress progress;
  int slicesRead = 0;
  SliceSink sink = [](std::span<const std::byte> /*voxels*/) {};
};

TEST_F(StreamPlan, BoundsARunOnFloatsWithMissingVoxels) {
  constexpr std::size_t kMemory = 16'000'000;
  scan = withFloats(*scan);
  for (const std::string& recipe : streamedRecipes()) {
    SCOPED_TRACE(recipe);
    engine.peak = 0;
    std::size_t most = 0;
    for (const PlannedPass& pass : stream(recipe, kMemory, false))
      most = std::max(most, pass.requirement.engine);
    EXPECT_LE(engine.peak, most + kSmallTables);
  }
}

TEST_F(StreamPlan, ADryRunReadsNoVoxelsAndPredictsTheRun) {
  for (const std::string& recipe : streamedRecipes()) {
    SCOPED_TRACE(recipe);
    // The thinnest slab of a classifier holds 33 features for each image.
    const std::size_t memory = recipe.find("classify") == std::string::npos ? 4'000'000 : 8'000'000;
    slicesRead = 0;
    engine.peak = 0;
    const std::vector<PlannedPass> planned = stream(recipe, memory, true);
    EXPECT_EQ(slicesRead + engine.peak, 0U);
    const std::vector<PlannedPass> passes = stream(recipe, memory, false);
    std::size_t most = 0;
    for (const PlannedPass& pass : passes) most = std::max(most, pass.requirement.engine);
    EXPECT_LE(engine.peak, most + kSmallTables);
    EXPECT_LE(most, memory);
    if (recipe.find("crop label") != std::string::npos) continue;  // the planned grid is a bound
    ASSERT_EQ(passes.size(), planned.size());
    for (std::size_t i = 0; i < passes.size(); ++i) EXPECT_EQ(passes[i].slabs, planned[i].slabs);
  }
}

TEST_F(StreamPlan, BoundsAWholeRunToo) {
  for (const char* recipe :
       {"gaussian\nmedian\ngaussian", "tophat\nunsharp\nminimum radius=5vox", "otsu\nthickness",
        "otsu\ndescribe label=2 lock=yes\ndilate\nislands keep=3\ndistance\nseparate",
        "median\notsu\nresample spacing=0.7mm\nfill-holes\nrestore",
        "otsu\ncrop label=1\nsmooth"}) {
    SCOPED_TRACE(recipe);
    engine.trim();
    engine.peak = 0;
    const Steps steps = parseRecipe(recipe, "test");
    Checkpoints(engine, scan, 0).run(steps, progress);
    const MemoryRequirement requirement = inCoreRequirement(engine, steps, *scan);
    EXPECT_LE(engine.peak, requirement.engine + kSmallTables);
    EXPECT_GT(engine.peak, requirement.engine / 2) << "the bound is of little use";
    EXPECT_EQ(requirement.host, scratch_bytes::volume(kSize));
  }
}

TEST_F(StreamPlan, RunsAChainOfFiltersInOnePassThatReadsEachSliceOnce) {
  const auto passes = stream("median\ngaussian\nthreshold min=9\nopen", 3'000'000, false);
  ASSERT_EQ(passes.size(), 1U);
  EXPECT_GT(passes.front().slabs, 3);
  EXPECT_EQ(slicesRead, kSize.z);
}

TEST_F(StreamPlan, BreaksAChainWhoseHalosWouldFillTheSlabs) {
  std::string recipe;
  for (int i = 0; i < 10; ++i) recipe += "gaussian\n";
  const auto passes = stream(recipe, 2'000'000, true);
  EXPECT_GT(passes.size(), 1U);
  EXPECT_LT(passes.size(), 10U);
  EXPECT_EQ(scratch.peakBytes(), 2 * scratch_bytes::volume(kSize));
}

TEST_F(StreamPlan, NamesAStepThatCannotStreamAndWhatItNeeds) {
  const std::string error =
      errorOf<OutOfMemory>([&] { stream("otsu\nthickness", 4'000'000, true); });
  EXPECT_THAT(error, HasSubstr("'thickness' cannot run in slabs: on 64x48x160 voxels it needs "));
  EXPECT_THAT(error, HasSubstr("of memory, and 4 MB may be used"));
  EXPECT_NO_THROW(stream("otsu\ncrop to=30,30,30\nthickness", 4'000'000, false));
  EXPECT_THAT(errorOf<OutOfMemory>([&] { stream("gaussian sigma=9vox", 500'000, true); }),
              HasSubstr("needs slabs of 64x48x73 voxels"));
}

TEST_F(StreamPlan, PassesOnTheErrorOfAWriterOrACancellation) {
  sink = [](std::span<const std::byte> /*voxels*/) { throw Error("the disk is full"); };
  EXPECT_EQ(errorOf([&] { stream("median", 1'000'000, false); }), "the disk is full");
  sink = [&](std::span<const std::byte> /*voxels*/) { progress.cancel(); };
  slicesRead = 0;
  EXPECT_THROW(stream("median", 500'000, false), Cancelled);
  EXPECT_LT(slicesRead, kSize.z / 2);
}

// Each stage waits for the others to start, so the test would time out if they ran in sequence.
TEST(SlabLoop, ReadsAndWritesWhileItWorks) {
  const auto engine = cpu::makeEngine();
  std::array<std::promise<void>, 2> started;
  std::promise<void> working;
  const std::shared_future<void> isWorking = working.get_future();
  std::atomic<int> met = 0;
  const auto meet = [&](const auto& other) {
    met += other.wait_for(std::chrono::seconds(20)) == std::future_status::ready ? 1 : 0;
  };
  const auto read = [&](Slices slices, std::span<std::byte> /*out*/) {
    if (slices.first != 2) return;
    started[0].set_value();
    meet(isWorking);
  };
  int written = 0;
  const auto write = [&](std::span<const std::byte> /*voxels*/) {
    if (written++ > 0) return;
    started[1].set_value();
    meet(isWorking);
  };
  const auto visit = [&](const auto& /*input*/, Slices /*held*/, Slices own) {
    if (own.first == 1) {
      for (auto& stage : started) meet(stage.get_future());
      working.set_value();
    }
    return std::vector<SlabResult>{{engine->allocate({{4, 4, 1}}), {0, 1}, write}};
  };
  forEachSlab(*engine, 3, {{0, 3}, 1, 0, 1}, {{{{4, 4, 3}}, read}}, visit);
  EXPECT_EQ(met, 4);
}

TEST(Spill, GivesBackRunsOfAnyLengthAndNoise) {
  const TemporaryFolder folder;
  ScratchFolder scratch(folder / "");
  constexpr Int3 kSize{400, 400, 4};
  const Volume labels = volumeFrom(kSize, [](Int3 at) {
    const std::array<int, 4> bySlice{7, at.x == 399 && at.y == 399, at.x % 2, (at.x + at.y) / 17};
    return bySlice.at(at.z);
  });
  const SpilledVolume spilled = spillVolume(scratch, {kSize, Role::Labels});
  spilled.sink(labels->bytes());
  const auto read = std::make_shared<HostVolume>(kSize);
  for (const Slices slices : {Slices{1, 3}, {0, 1}}) spilled.source(slices, read->bytes(slices));
  EXPECT_TRUE(sameVoxels(read, labels));
  EXPECT_TRUE(folder.names().empty());
}

TEST(FreeMemory, KeepsWithinTheLimitsOfAllControlGroupsAbove) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  EXPECT_EQ(cpu::availableMemory(root / ""), 8'192'000U);
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "5000000\n");
  write("sys/fs/cgroup/job/memory.current", "4000000\n");
  write("sys/fs/cgroup/job/memory.stat",
        "anon 1000000\ninactive_file 2500000\nactive_file 500000\n");
  EXPECT_EQ(cpu::availableMemory(root / ""), 4'000'000U);
  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/old\n");
  write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "3000000\n");
  write("sys/fs/cgroup/memory/old/memory.usage_in_bytes", "1000000\n");
  EXPECT_EQ(cpu::availableMemory(root / ""), 2'000'000U);
}

}  // namespace
}  // namespace vxs::test
