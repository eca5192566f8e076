#include <future>

#include "tests/cuda/gpu.hpp"
#include "tests/support/all_steps.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class PastFourBillionVoxels : public EngineTest {};

/// A volume of zeros with `corner` at its far end, past index 2^32, and one bright first voxel.
Volume withCorner(Int3 size, const Volume& corner) {
  constexpr int kThreads = 8;
  const auto volume = std::make_shared<HostVolume>(size);
  std::vector<std::future<void>> clearing(kThreads);
  for (int first = 0; first < kThreads; ++first) {
    clearing[first] = std::async(std::launch::async, [&, first] {
      for (int z = first; z < size.z; z += kThreads)
        std::ranges::fill(volume->bytes({z, 1}), std::byte{});
    });
  }
  clearing.clear();
  const Int3 start = size - corner->size();
  for (int z = 0; z < corner->size().z; ++z) {
    for (int y = 0; y < corner->size().y; ++y)
      std::copy_n(corner->row(y, z), corner->size().x,
                  volume->row(start.y + y, start.z + z) + start.x);
  }
  volume->row(0, 0)[0] = kMaxLevel;
  return volume;
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Engines, PastFourBillionVoxels, testing::Values(kCudaEngines[0]),
                         EngineTest::nameOf);

TEST_P(PastFourBillionVoxels, GaussianThresholdIslandsAndTheTable) {
  constexpr Int3 kSize{2048, 2048, 1040};
  const std::size_t bytes = voxelCount(kSize) * sizeof(Level);
  if (engine().capacity() < 5 * bytes || cpu::availableMemory() < 2 * bytes)
    GTEST_SKIP() << "it needs 44 GB on the GPU";
  // One block straddles index 2^32, and one is smaller. No smoothed value is near the threshold.
  const Volume corner = volumeFrom({64, 64, 40}, [](Int3 at) {
    return isInside(at - Int3{9, 9, 9}, {55, 30, 31}) || isInside(at - Int3{20, 50, 30}, {9, 9, 9})
               ? 1000
               : 0;
  });
  const auto cpu = cpu::makeEngine();
  const std::string job = "gaussian sigma=1vox\nthreshold min=400\nislands keep=1\n";
  const State expected =
      Checkpoints(*cpu, scanOf(corner), 0).run(parseRecipe(job, "test"), progress());
  Checkpoints large(engine(), scanOf(withCorner(kSize, corner)), 0);
  const std::string table = tablesOf(engine(), large.run(parseRecipe(job, "test"), progress()));
  const State found = large.run(parseRecipe(job + "crop from=1984,1984,1000", "test"), progress());
  EXPECT_TRUE(
      sameVoxels(download(engine(), *found.intensities), download(*cpu, *expected.intensities), 1));
  EXPECT_TRUE(sameVoxels(labelsOf(engine(), found), labelsOf(*cpu, expected)));
  // The large volume has labels only in the `corner` block, so the two have equal statistics.
  EXPECT_EQ(table, tablesOf(engine(), found));
  EXPECT_NE(table.find(",1993,1993,1009,2047,2022,1039,"), std::string::npos) << table;
}

}  // namespace vxs::test
