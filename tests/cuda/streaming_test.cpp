#include "tests/support/streaming.hpp"

#include "tests/cuda/gpu.hpp"
#include "tests/support/volumes.hpp"
#include "volume/ops/out_of_core.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs::test {
namespace {

class GpuStreaming : public testing::Test {
 protected:
  void SetUp() override { makePlainEngine(backend); }

  gl::Backend backend;
};

TEST_F(GpuStreaming, EveryStepEqualsTheWhole) {
  for (const VoxelType type : {VoxelType::Uint16, VoxelType::Float32})
    expectEveryStepStreamedAsWhole(*backend.engine, type);
}

TEST_F(GpuStreaming, RandomListsEqualTheWhole) {
  expectRandomListsStreamedAsWhole(*backend.engine, 7, 100);
}

TEST_F(GpuStreaming, ASlabOfSeveralPortionsArrivesInOrder) {
  const auto scan = scanOf(noise({1000, 1001, 59}, 1));
  ASSERT_LT(2 * kStagedVoxels, voxelCount({1000, 1001, 21}));
  const Step median = parseStep("median");
  ScratchFolder scratch;
  Progress progress;
  StreamRun run{*backend.engine, MemoryBudget(*backend.engine, {}), scratch, progress, false, 21};
  Streamer streamer(run, {std::make_shared<Scan>(*scan), slicesOf(scan->voxels)});
  applySteps(streamer, {median});
  const auto found = std::make_shared<HostVolume>(scan->grid.size);
  auto next = found->bytes().begin();
  streamer.run({.purpose = "the test",
                .outputs = {{{kScanName,
                              [&](std::span<const std::byte> voxels) {
                                next = std::ranges::copy(voxels, next).out;
                              }}}},
                .keeps = {false, false}});
  const State whole = median.run(sourceState(*backend.engine, *scan), *backend.engine, progress);
  EXPECT_TRUE(sameVoxels(found, download(*backend.engine, *whole.intensities)));
}

}  // namespace
}  // namespace vxs::test
