// A step that reuses what it cached must give the result of a run from scratch, with less work.

#include "tests/support/volumes.hpp"
#include "tests/volume/forwarding_engine.hpp"
#include "volume/compute/kernels/active_contour.hpp"
#include "volume/compute/kernels/fields.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

class LaunchCounter final : public ForwardingEngine {
 public:
  void launch(const KernelCall& kernel, const Operands& operands, const Box& items, double cost,
              Progress& progress) override {
    ++launches[kernel.type];
    ForwardingEngine::launch(kernel, operands, items, cost, progress);
  }

  std::map<std::type_index, int> launches;
};

struct StepCacheTest : testing::Test {
  /// Runs a recipe, checks its labels, and returns how often it launched `Kernel`.
  template <typename Kernel>
  int launchesFor(Checkpoints& checkpoints, const std::string& recipe) {
    const Steps steps = parseRecipe(recipe, "test");
    const State expected = Checkpoints(engine, scan, 0).run(steps, progress);
    engine.launches.clear();
    const State found = checkpoints.run(steps, progress);
    EXPECT_TRUE(sameLabels(downloaded(engine, found.labels), downloaded(engine, expected.labels)))
        << recipe;
    return engine.launches[typeid(Kernel)];
  }

  LaunchCounter engine;
  Progress progress;
  std::shared_ptr<const Scan> scan = scanOf(noise({20, 16, 40}, 1));
  std::string strokes =
      "paint points=3,3,3 radius=2vox\npaint points=15,9,36 radius=2vox label=2\n";
};

TEST_F(StepCacheTest, FeaturesOutliveStrokesButNotTheirImage) {
  using kernels::CorrelateAxis;
  Checkpoints checkpoints(engine, scan, 1 << 24);
  const std::string classify = "classify scale=2vox";
  EXPECT_GT(launchesFor<CorrelateAxis>(checkpoints, strokes + classify), 0);
  strokes += "paint points=9,9,20 radius=1vox\n";
  EXPECT_EQ(launchesFor<CorrelateAxis>(checkpoints, strokes), 0);
  EXPECT_EQ(launchesFor<CorrelateAxis>(checkpoints, strokes + classify), 0);
  EXPECT_GT(launchesFor<CorrelateAxis>(checkpoints, strokes + "median\n" + classify), 0);
  EXPECT_GT(launchesFor<CorrelateAxis>(checkpoints, strokes + "median\nclassify scale=3vox"), 0);
}

TEST_F(StepCacheTest, FeaturesThatExceedTheBudgetAreMadeAgain) {
  constexpr std::size_t kBudget = 300'000;
  Checkpoints checkpoints(engine, scan, kBudget);
  for (const char* more : {"", "paint points=9,9,20\n"}) {
    EXPECT_GT(
        launchesFor<kernels::CorrelateAxis>(checkpoints, strokes + more + "classify scale=2vox"),
        0);
    EXPECT_LE(checkpoints.bytesHeld(), kBudget);
  }
}

TEST_F(StepCacheTest, AContourGoesOnFromItsLastIteration) {
  using kernels::AttachToMeans;
  Checkpoints checkpoints(engine, scan, 1 << 24);
  const std::string start = "region shape=ball\nactive-contour ";
  EXPECT_EQ(launchesFor<AttachToMeans>(checkpoints, start + "iterations=3"), 3);
  EXPECT_EQ(launchesFor<AttachToMeans>(checkpoints, start + "iterations=4"), 1);
  EXPECT_EQ(launchesFor<AttachToMeans>(checkpoints, start + "iterations=2"), 2);
  EXPECT_EQ(launchesFor<AttachToMeans>(checkpoints, start + "iterations=5 smoothing=2"), 5);
  EXPECT_EQ(launchesFor<AttachToMeans>(checkpoints, strokes + start + "iterations=6 smoothing=2"),
            6);
}

}  // namespace
}  // namespace vxs::test
