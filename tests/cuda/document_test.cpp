#include "volume/document/document.hpp"

#include <fmt/core.h>

#include "tests/cuda/gpu.hpp"
#include "tests/cuda/traffic.hpp"
#include "tests/support/random_edits.hpp"
#include "tests/support/volumes.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

/// Runs each test on both routes from CUDA to the screen: OpenGL interop, and a host copy.
class GpuDocument : public testing::TestWithParam<EngineUnderTest> {
 public:
  gl::EglContext context;
  gl::Backend backend;

 protected:
  void SetUp() override {
    GetParam().make(backend);
    if (backend.engine && !backend.presenter)
      backend.presenter = gl::makeUploadPresenter(*backend.engine);
  }
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(Engines, GpuDocument, testing::ValuesIn(kCudaEngines), EngineTest::nameOf);

TEST_P(GpuDocument, RandomEditsAlwaysEqualTheListRunFromScratch) {
  expectRandomEditsToEqualAFreshRun(*backend.engine, backend.presenter.get());
}

TEST_P(GpuDocument, AStrokeAndItsUndoMoveLessThanASliceThroughTheHost) {
  constexpr Int3 kSize{181, 160, 90};
  gl::ShownState shown;
  Document document(*backend.engine, scanOf(noise(kSize, 1)), backend.engine->capacity() / 8,
                    [&](const State& state) { shown = backend.presenter->present(state); });
  Progress progress;
  const auto paint = [&](int x) {
    document.append({parseStep(fmt::format("paint points={},40,40 radius=2vox", x))}, progress);
  };
  for (int x = 0; x < 50; ++x) paint(3 * x);
  EXPECT_LT(hostTrafficOf([&] {
              paint(170);
              for (int undone = 0; undone < 4; ++undone) document.undo(progress);
            }),
            kSize.x * kSize.y * sizeof(Level));
}

}  // namespace vxs::test
