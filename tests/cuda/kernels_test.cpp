#include "tests/cuda/gpu.hpp"
#include "tests/support/all_steps.hpp"
#include "tests/support/volumes.hpp"
#include "volume/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {

INSTANTIATE_TEST_SUITE_P(Engines, EngineContract, testing::ValuesIn(kCudaEngines),
                         EngineTest::nameOf);

namespace {

/// Between them, these tests reach every kernel, at the sizes of real scans.
class AgainstCpu : public EngineTest {
 protected:
  /// Each recipe must give the same on both engines, on noise over `levels`.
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
          return download(owner, state.labels ? *state.labels : *state.intensities);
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

TEST_P(AgainstCpu, ThresholdAndRange) {
  compare({"threshold min=30000", "threshold min=30000\nthreshold max=40000 label=2 overwrite=no",
           "threshold max=50000\nthreshold min=40% label=65535 within=1"},
          {0, kMaxLevel}, 0);
}

}  // namespace vxs::test
