#include "volume/document/document.hpp"

#include <fmt/core.h>

#include <random>

#include "gl/core/egl_context.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

constexpr Int3 kSize{13, 8, 6};
constexpr std::size_t kVolumeBytes = voxelCount(kSize) * sizeof(Level);
constexpr std::size_t kAmple = 100 * kVolumeBytes;

struct DocumentTest : testing::Test {
  std::unique_ptr<Engine> engine = cpu::makeEngine();
  std::shared_ptr<const Scan> scan = scanOf(noise(kSize, 1, {0, 1000}));
  Progress progress;

  testing::AssertionResult isResultOf(const State& state, const Steps& steps) {
    State expected = sourceState(*engine, *scan);
    for (const Step& step : steps) expected = step.run(expected, *engine, progress);
    if (state.labels.empty() != expected.labels.empty())
      return testing::AssertionFailure() << "only one state has labels";
    auto same =
        sameVoxels(download(*engine, *state.intensities), download(*engine, *expected.intensities));
    if (!same || state.labels.empty()) return same;
    return sameVoxels(labelsOf(*engine, state), labelsOf(*engine, expected));
  }
};

Step randomStep(std::mt19937& random) {
  const std::array lines{
      fmt::format("gaussian sigma=0.{}vox", 4 + random() % 3), std::string("median"),
      fmt::format("threshold min={} label={}", 450 + random() % 100, 1 + random() % 3)};
  return parseStep(lines.at(random() % lines.size()));
}

}  // namespace

TEST_F(DocumentTest, RandomEditsAlwaysEqualTheListRunFromScratch) {
  for (const std::size_t budget : {std::size_t{0}, 3 * kVolumeBytes, kAmple}) {
    std::mt19937 random(static_cast<unsigned>(budget));
    Document document(*engine, scan, budget);
    Steps kept;
    Steps undone;
    for (int round = 0; round < 300; ++round) {
      Steps shown;
      const Step step = randomStep(random);
      const auto action = random() % 4;
      if (action == 0) {
        document.append({step}, progress);
        kept.push_back(step);
        undone.clear();
      } else if (action == 1) {
        document.setPreview(step, progress);
        shown = {step};
      } else {
        action == 2 ? document.undo(progress) : document.redo(progress);
        Steps& from = action == 2 ? kept : undone;
        if (!from.empty()) (action == 2 ? undone : kept).push_back(from.back()), from.pop_back();
      }
      shown.insert(shown.begin(), kept.begin(), kept.end());
      ASSERT_EQ(document.steps(), kept);
      ASSERT_EQ(document.canRedo(), !undone.empty());
      ASSERT_TRUE(isResultOf(document.state(), shown))
          << "round " << round << ", budget " << budget;
    }
  }
}

TEST_F(DocumentTest, ReordersSwitchesAndStrokesEqualAFreshRun) {
  const gl::EglContext context;
  expectRandomEditsToEqualAFreshRun(*engine, gl::makeUploadPresenter(*engine).get());
}

TEST_F(DocumentTest, KeepingUndoingAndRedoingRunNothingAgain) {
  Document document(*engine, scan, kAmple);
  const auto source = document.state().intensities;
  document.setPreview(parseStep("median"), progress);
  const auto previewed = document.state().intensities;
  EXPECT_FALSE(document.canUndo());
  document.append({parseStep("median")}, progress);
  EXPECT_EQ(document.state().intensities, previewed);
  document.undo(progress);
  EXPECT_EQ(document.state().intensities, source);
  document.redo(progress);
  EXPECT_EQ(document.state().intensities, previewed);
}

TEST_F(DocumentTest, AChangeThatFailsLeavesItAsItWas) {
  bool refuse = false;
  Document document(*engine, scan, kAmple, [&](const State& /*state*/) {
    if (refuse) throw Error("cannot show it");
  });
  const Steps steps{parseStep("gaussian")};
  document.append(steps, progress);
  Progress cancelled;
  cancelled.cancel();
  EXPECT_THROW(document.append({parseStep("median")}, cancelled), Cancelled);
  EXPECT_THROW(document.setPreview(parseStep("median radius=99vox"), progress), UsageError);
  refuse = true;
  EXPECT_THROW(document.undo(progress), Error);
  EXPECT_EQ(document.steps(), steps);
  EXPECT_FALSE(document.preview());
  EXPECT_TRUE(isResultOf(document.state(), steps));
}

TEST_F(DocumentTest, AStepThatIsOffNeitherRunsNorIsRefused) {
  Document document(*engine, scan, kAmple);
  document.append(parseRecipe("# off: grow seed=99,0,0 min=0\n# off: gaussian\nmedian", "test"),
                  progress);
  EXPECT_EQ(document.steps().size(), 3);
  EXPECT_TRUE(isResultOf(document.state(), {parseStep("median")}));
}

TEST_F(DocumentTest, AnEarlierStepIsPreviewedAndKeptUnderAName) {
  Document document(*engine, scan, kAmple);
  const Steps first = parseRecipe("gaussian\nthreshold min=500", "test");
  Steps second = first;
  second[0].set("sigma", Length{0.5});
  document.append(first, progress);
  EXPECT_EQ(document.undoName(), "Threshold");

  document.previewList(second, progress);
  EXPECT_EQ(document.steps(), first);
  EXPECT_EQ(document.shownSteps(), second);
  EXPECT_TRUE(isResultOf(document.stateBefore(0, progress), {}));
  EXPECT_TRUE(isResultOf(document.stateBefore(1, progress), {second[0]}));
  EXPECT_TRUE(isResultOf(document.state(), second));
  const VoxelsPtr previewed = document.state().labels.layers.at(0).voxels;
  const std::vector<double> seconds = document.stepSeconds();
  ASSERT_EQ(seconds.size(), 2);
  EXPECT_GT(std::ranges::min(seconds), 0);

  document.replace(second, "Edit Gaussian", progress);
  EXPECT_EQ(document.state().labels.only(), previewed.get());
  EXPECT_EQ(document.stepSeconds(), seconds);
  document.replace(second, "Nothing new", progress);
  EXPECT_EQ(document.undoName(), "Edit Gaussian");
  document.undo(progress);
  EXPECT_EQ(document.redoName(), "Edit Gaussian");
  EXPECT_EQ(document.shownSteps(), first);
  EXPECT_TRUE(isResultOf(document.state(), first));
}

TEST_F(DocumentTest, CheckpointsKeepToTheirBudget) {
  Checkpoints checkpoints(*engine, scan, 3 * kVolumeBytes);
  checkpoints.run(Steps(10, parseStep("median")), progress);
  EXPECT_EQ(checkpoints.bytesHeld(), 3 * kVolumeBytes);
}

}  // namespace vxs::test
