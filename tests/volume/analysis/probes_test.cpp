#include "volume/analysis/probes.hpp"

#include <numeric>

#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/ops/sphere_statistics.hpp"

namespace vxs::test {
namespace {

constexpr Int3 kSize{13, 8, 6};

/// Each voxel's value is its linear index minus 10. The grid is rotated and anisotropic.
struct ProbesTest : testing::Test {
  ProbesTest() {
    const auto voxels = std::make_shared<HostVolume>(kSize);
    std::iota(voxels->voxels().begin(), voxels->voxels().end(), 0);
    scan.voxels = voxels;
    scan.grid = {kSize, {1, 2, 3}, {5, 6, 7}, {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}};
    scan.scale = {1, -10};
    scan.range = {-10, 613};
    state = sourceState(*engine, scan);
  }

  glm::dvec3 at(double i, double j, double k) const { return scan.grid.position({i, j, k}); }
  static double valueAt(Int3 voxel) { return static_cast<double>(linearIndex(voxel, kSize) - 10); }

  std::unique_ptr<Engine> engine = cpu::makeEngine();
  Scan scan;
  State state;
  Progress progress;
};

}  // namespace

TEST_F(ProbesTest, ReadsTheNearestVoxelAndNothingOutside) {
  state = parseStep("threshold min=100 label=7").run(state, *engine, progress);
  const Probe probe = probeAt(*engine, state, at(12.4, 6.6, 2), progress).value();
  EXPECT_EQ(probe.value, valueAt({12, 7, 2}));
  EXPECT_EQ(probe.label, 7);
  EXPECT_FALSE(probeAt(*engine, state, at(12.6, 0, 0), progress));
}

TEST_F(ProbesTest, AProfileLeavesOutWhatIsOutside) {
  const auto profile = profileAlong(*engine, state, at(3, -2, 1), at(3, 9, 1), progress);
  ASSERT_EQ(profile.size(), 8);
  for (int j = 0; j < 8; ++j) {
    EXPECT_NEAR(profile[j].distanceMm, 2 * (j + 2), 1e-9);
    EXPECT_EQ(profile[j].value, valueAt({3, j, 1}));
  }
}

TEST_F(ProbesTest, ARayPassesLabelsThatDoNotCount) {
  for (const char* line : {"threshold min=100", "threshold min=400 label=2"})
    state = parseStep(line).run(state, *engine, progress);
  const auto first = [&](double k, Level least) {
    return pickLabelledVoxel(
        *engine, state, at(1, 1, k), {0, 0, 1},
        [least](Level label, const glm::dvec3& /*centre*/) { return label >= least; }, progress);
  };
  EXPECT_EQ(first(-50, 1), at(1, 1, 1));
  EXPECT_EQ(first(-50, 2), at(1, 1, 4));
  EXPECT_EQ(first(7, 1), std::nullopt);
}

TEST_F(ProbesTest, ABallAndItsDiscIgnoreLabelsAndLocks) {
  for (const char* line : {"threshold min=0", "describe lock=yes"})
    state = parseStep(line).run(state, *engine, progress);
  const IntensityStatistics ball =
      statisticsInSphere(*engine, state, kScanName, at(6, 4, 3), 3, {}, progress);
  EXPECT_EQ(ball.voxels, 7 + 2 * 5 + 2);
  EXPECT_DOUBLE_EQ(ball.mean, valueAt({6, 4, 3}));
  const glm::dvec3 alongI = scan.grid.direction[0];
  EXPECT_EQ(statisticsInSphere(*engine, state, kScanName, at(6, 4, 3), 3, alongI, progress).voxels,
            5);
}

TEST_F(ProbesTest, AHistogramHasBinsOfWholeLevels) {
  const BinnedHistogram distribution = binnedHistogramOf(*engine, state, 100, progress);
  std::vector<double> expected(89, 7);
  expected.push_back(1);
  EXPECT_EQ(distribution.counts, expected);
  EXPECT_EQ(distribution.range, (ValueRange{-10.5, 619.5}));
}

}  // namespace vxs::test
