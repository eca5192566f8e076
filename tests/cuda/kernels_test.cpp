#include "tests/cuda/gpu.hpp"
#include "tests/support/all_steps.hpp"
#include "tests/support/volumes.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {

INSTANTIATE_TEST_SUITE_P(Engines, EngineContract, testing::ValuesIn(kCudaEngines),
                         EngineTest::nameOf);

namespace {

/// Compares CUDA with the CPU engine. Together, the tests run every kernel at real scan sizes.
class AgainstCpu : public EngineTest {
 protected:
  /// Expects each recipe to give the same voxels on both engines, on noise in the range `levels`.
  void compare(std::initializer_list<const char*> recipes, LevelRange levels, int tolerance,
               const glm::dvec3& spacing = {1, 1, 1}) {
    const auto reference = cpu::makeEngine();
    for (const Int3 size : {Int3{1, 1, 1}, {181, 217, 181}, {512, 512, 122}}) {
      const auto scan = scanOf(noise(size, 1, levels), {.size = {}, .spacing = spacing});
      Checkpoints onGpu(engine(), scan, engine().capacity() / 4);
      Checkpoints onCpu(*reference, scan, 0);
      for (const char* recipe : recipes) {
        const Steps steps = parseRecipe(recipe, "test");
        const auto result = [&](Checkpoints& runner, Engine& owner) {
          const State state = runner.run(steps, progress());
          return download(owner, state.labels.empty() ? *state.intensities : *state.labels.only());
        };
        EXPECT_TRUE(sameVoxels(result(onGpu, engine()), result(onCpu, *reference), tolerance))
            << recipe;
      }
    }
  }
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(Engines, AgainstCpu, testing::ValuesIn(kCudaEngines), EngineTest::nameOf);

TEST_P(AgainstCpu, GaussianInOnePass) {
  compare({"gaussian sigma=0.5vox", "gaussian sigma=1vox", "gaussian sigma=1.5vox",
           "gaussian sigma=2vox", "gaussian sigma=1mm"},
          {0, kMaxLevel}, 1, {0.5, 0.8, 3});
}

TEST_P(AgainstCpu, GaussianInThreePasses) {
  compare({"gaussian sigma=2.2vox", "gaussian sigma=3mm"}, {0, kMaxLevel}, 1, {0.5, 0.8, 3});
}

TEST_P(AgainstCpu, MedianByNetworks) {
  compare({"median radius=1vox", "median radius=2vox"}, {0, kMaxLevel}, 0);
}

TEST_P(AgainstCpu, MedianOfAFlatBox) {
  compare({"median radius=1mm"}, {1000, 1100}, 0, {0.5, 1, 1});
}

TEST_P(AgainstCpu, MedianOfATallBox) {
  compare({"median radius=1mm"}, {1000, 1100}, 0, {9, 9, 0.02});
}

TEST_P(AgainstCpu, EveryStep) { expectEveryStepAsOnTheCpu(engine(), {181, 217, 61}); }

TEST_P(AgainstCpu, EveryStepOnFloats) {
  for (const Int3 size : {Int3{1, 1, 1}, {3, 70, 3}, {67, 45, 23}, {128, 64, 70}})
    expectEveryStepAsOnTheCpu(engine(), size, VoxelType::Float32);
}

// Unlike noise, these patterns give the most voxel runs, long paths and distances, and many labels.

TEST_P(AgainstCpu, ExtremePatterns) {
  const auto reference = cpu::makeEngine();
  constexpr const char* kFromTwoSeeds =
      "threshold max=0 label=7\nmerge from=1,7 label=0\npaint points=0,0,0 radius=1vox label=2\n"
      "paint points=99,7,3 radius=1vox\ngrow-from-seeds";
  const std::array<std::function<int(Int3)>, 5> patterns{
      [](Int3 at) { return (at.x + at.y + at.z) % 2; },
      [](Int3 at) {
        return at.z % 2 == 0 && (at.y % 2 == 0 || at.x == (at.y % 4 - 1) * 65) ? 1 : 0;
      },
      [](Int3 /*at*/) { return 1; },
      [](Int3 at) { return at.x + 3 * at.y + 5 * at.z == 200 ? 0 : 1; },
      [](Int3 at) { return (at.x / 5 + at.y / 3 * 31 + at.z / 2 * 7) % 300; }};
  for (const Int3 size : {Int3{131, 110, 107}, {1100, 9, 5}}) {
    for (const auto& pattern : patterns) {
      SCOPED_TRACE(testing::Message() << size << ", pattern " << &pattern - patterns.data());
      Scan scan = *scanOf(volumeFrom(size, [&](Int3 at) { return pattern(at) * 60001; }),
                          {.size = {}, .spacing = {0.7, 0.5, 1.3}});
      scan.labels.layers = {layerOf(volumeFrom(size, pattern))};
      const auto resultOf = [&](const char* recipe, Engine& owner) {
        State state = sourceState(owner, scan);
        for (const Step& step : parseRecipe(recipe, "test"))
          state = step.run(state, owner, progress());
        return std::tuple(download(owner, *state.intensities), labelsOf(owner, state),
                          state.measures.empty() ? "" : tablesOf(owner, state),
                          estimateNoise({owner, progress()}, state));
      };
      for (const char* recipe :
           {"islands keep=1500", "fill-holes", "distance", "dilate radius=5vox", "mask label=1,40",
            "gradient sigma=3vox", "merge from=2,40 label=0\nmeasure", kFromTwoSeeds}) {
        SCOPED_TRACE(recipe);
        const auto [intensities, labels, tables, standardDeviation] = resultOf(recipe, engine());
        const auto expected = resultOf(recipe, *reference);
        EXPECT_TRUE(sameVoxels(intensities, std::get<0>(expected)));
        EXPECT_TRUE(sameVoxels(labels, std::get<1>(expected)));
        EXPECT_TRUE(tables == std::get<2>(expected));
        EXPECT_EQ(standardDeviation, std::get<3>(expected));
      }
    }
  }
}

TEST_P(AgainstCpu, ThresholdAndRange) {
  compare({"threshold min=30000", "threshold min=30000\nthreshold max=40000 label=2 overwrite=no",
           "threshold max=50000\nthreshold min=40% label=65535 within=1"},
          {0, kMaxLevel}, 0);
}

}  // namespace vxs::test
