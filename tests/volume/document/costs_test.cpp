// Tests the cost of steps, counted in the voxels and other items that the engine is asked to touch.

#include <fmt/core.h>

#include <set>

#include "gl/core/egl_context.hpp"
#include "gl/textures/presenter.hpp"
#include "tests/support/volumes.hpp"
#include "tests/volume/forwarding_engine.hpp"
#include "volume/document/document.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

/// The CPU engine, with a count of the voxels that it is asked to touch.
class CountingEngine final : public ForwardingEngine {
 public:
  std::int64_t touched = 0;
  std::set<const Voxels*> volumes;

  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    auto voxels = ForwardingEngine::recycle(layout, wanted);
    volumes.insert(voxels.get());
    return voxels;
  }
  VoxelsPtr upload(std::shared_ptr<const HostVolume> source, Role role) override {
    touched += voxelCount(source->size());
    return ForwardingEngine::upload(source, role);
  }
  void download(const Voxels& voxels, const SlabConsumer& consume) override {
    touched += voxelCount(voxels.size());
    ForwardingEngine::download(voxels, consume);
  }
  void launch(const KernelCall& kernel, const Operands& operands, const Box& items, double cost,
              Progress& progress) override {
    touched += voxelCount(items.size);
    ForwardingEngine::launch(kernel, operands, items, cost, progress);
  }
};

constexpr Int3 kSize{128, 100, 80};
constexpr std::int64_t kBoxOfAStroke = 8 * 8 * 8;

Step strokeNumber(int number) {
  return parseStep(fmt::format("paint points={},{},{} radius=3vox min=9 label={}", number * 7 % 128,
                               number * 13 % 100, number % 80, 1 + number % 3));
}

struct Strokes : testing::Test {
  gl::EglContext context;
  CountingEngine engine;
  std::unique_ptr<gl::Presenter> presenter = gl::makeUploadPresenter(engine);
  gl::ShownState shown;
  Document document{engine, scanOf(noise(kSize, 1)), 8 * voxelCount(kSize) * sizeof(Level),
                    [this](const State& state) { shown = presenter->present(state); }};
  Progress progress;

  void expectLocal(const std::function<void()>& change) {
    const auto revision = shown.labelVersions();
    engine.touched = 0;
    change();
    EXPECT_LE(engine.touched, 12 * kBoxOfAStroke) << document.steps().size() << " steps";
    EXPECT_NE(shown.labelVersions(), revision);
  }
};

}  // namespace

TEST_F(Strokes, NewOnesUndosAndRedosCostOnlyTheirBoxes) {
  document.append(parseRecipe("threshold min=60000\ndescribe label=2 lock=yes", "test"), progress);
  constexpr int kToFillThePools = 4;
  for (int number = 0; number < kToFillThePools; ++number)
    document.append({strokeNumber(number)}, progress);
  for (int number = kToFillThePools; number < 500; ++number)
    expectLocal([&] { document.append({strokeNumber(number)}, progress); });
  for (int undone = 0; undone < 500; ++undone) expectLocal([&] { document.undo(progress); });
  for (int redone = 0; redone < 500; ++redone) expectLocal([&] { document.redo(progress); });
  EXPECT_LE(engine.volumes.size(), 5);
}

TEST_F(Strokes, OneThatIsBeingDrawnCostsOnlyItsBoxEvenIfItIsTheFirst) {
  for (int number = 0; number < 3; ++number) document.setPreview(strokeNumber(number), progress);
  for (int number = 3; number < 50; ++number)
    expectLocal([&] { document.setPreview(strokeNumber(number), progress); });
}

TEST_F(Strokes, ChangingALateOneRunsOnlyThoseAfterIt) {
  Steps steps;
  for (int number = 0; number < 200; ++number) steps.push_back(strokeNumber(number));
  document.append(steps, progress);
  const auto touchedBySwitching = [&](int number) {
    steps[number].setOn(false);
    engine.touched = 0;
    document.replace(steps, "Switch off", progress);
    return engine.touched;
  };
  touchedBySwitching(194);  // warm-up, which fills the engine's pools
  EXPECT_LE(touchedBySwitching(195), 5 * 12 * kBoxOfAStroke);
}

TEST(GrowFromSeeds, AWindingPathCostsLessThanAFewSweeps) {
  constexpr Int3 kMaze{65, 65, 65};
  const auto isPath = [](Int3 at) {
    if (at.z % 2 == 1) return at.x == at.y && at.x == (at.z % 4 == 1 ? 64 : 0);
    return at.y % 2 == 0 || at.x == (at.y % 4 == 1 ? 64 : 0);
  };
  Scan scan = *scanOf(volumeFrom(kMaze, [&](Int3 at) { return isPath(at) ? 1000 : 0; }));
  scan.labels.layers = {layerOf(volumeFrom(kMaze, [](Int3 at) {
    return at == Int3{} ? 2 : (at == Int3{5, 1, 0} ? 1 : 0);
  }))};
  CountingEngine engine;
  Progress progress;
  const State grown = parseStep("grow-from-seeds").run(sourceState(engine, scan), engine, progress);
  EXPECT_LT(engine.touched, 8 * voxelCount(kMaze));
  EXPECT_TRUE(sameVoxels(labelsOf(engine, grown),
                         volumeFrom(kMaze, [&](Int3 at) { return isPath(at) ? 2 : 1; })));
}

}  // namespace vxs::test
