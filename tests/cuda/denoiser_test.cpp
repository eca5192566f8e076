#include "cuda/interop/denoiser.hpp"

#include "gl/core/egl_context.hpp"
#include "gl/pictures/offscreen_renderer.hpp"
#include "gl/raycast/progressive_raycaster.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include "tests/cuda/gpu.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/volumes.hpp"

namespace vxs::test {
namespace {

using namespace gl;

/// Renders a sponge phantom, which is full of shadows, in an image of odd size.
class Denoising : public testing::Test {
 protected:
  static constexpr glm::ivec2 kSize{801, 603};

  void SetUp() override {
    makeInteropEngine(gpu);
    if (!gpu.engine) return;
    state = gpu.presenter->present(
        sourceState(*gpu.engine, *scanOf(volumeFrom({96, 96, 96}, [](Int3 at) {
          const glm::dvec3 angle = toVector(at) / 6.0;
          return static_cast<int>(
              400 +
              250 * glm::dot(glm::sin(angle), glm::cos(glm::dvec3(angle.y, angle.z, angle.x))));
        }))));
    camera = initialCamera(state.grid, Projection::Perspective);
    makeFilter = cuda::denoiserOn(cuda::probe().device.value());
  }

  Picture after(int passes, const FrameFilterFactory& filter, int tileSide = 1024) const {
    Progress progress;
    return OffscreenRenderer(filter).renderVolume(
        {state, appearance, camera}, {.size = kSize, .passes = passes, .tileSide = tileSide},
        progress);
  }

  EglContext context;
  Backend gpu;
  ShownState state;
  Appearance appearance = plainAppearance(RenderMode::Composite);
  Camera camera;
  FrameFilterFactory makeFilter;
};

}  // namespace

TEST_F(Denoising, HalvesTheErrorAfterFourPassesAndNeverAddsToIt) {
  const Picture converged = after(1024, {});
  const auto errorLeft = [&](int passes) {
    return rootMeanSquareError(after(passes, makeFilter), converged) /
           rootMeanSquareError(after(passes, {}), converged);
  };
  EXPECT_LE(errorLeft(4), 0.5);
  for (const int passes : {1, 16, 64, 127}) EXPECT_LT(errorLeft(passes), 1) << passes << " passes";
}

TEST_F(Denoising, CudaAndOpenGlDenoisePathsAlike) {
  appearance.mode = RenderMode::Cinematic;
  bool failed = false;
  const auto watched = [&](const FrameFilter::Objects& objects) {
    failed = true;
    auto filter = makeFilter(objects);
    failed = false;
    return filter;
  };
  for (const int passes : {1, 16})
    EXPECT_LT(rootMeanSquareError(after(passes, watched), after(passes, {})), 0.2);
  EXPECT_FALSE(failed);
  EXPECT_LE(maxError(after(2, makeFilter, 250), after(2, makeFilter)), 1);
}

TEST_F(Denoising, LeavesNoSeamsBetweenTiles) {
  EXPECT_EQ(maxError(after(2, makeFilter, 250), after(2, makeFilter)), 0);
}

TEST_F(Denoising, RunsOnlyWhileTheLightConverges) {
  struct Counting : FrameFilter {
    Counting(std::unique_ptr<FrameFilter> filter, int& count)
        : real(std::move(filter)), runs(count) {}
    void run(Noise noise, int passes) override {
      real->run(noise, passes);
      ++runs;
    }
    std::unique_ptr<FrameFilter> real;
    int& runs;
  };
  int runs = 0;
  ProgressiveRaycaster paced([&](const FrameFilter::Objects& objects) {
    return std::make_unique<Counting>(makeFilter(objects), runs);
  });
  Canvas window;
  for (const glm::ivec2 size : {glm::ivec2(300, 200), kSize}) {
    window.resize(size);
    do {
      paced.draw({state, appearance, camera}, window.target());
    } while (!paced.isDone());
    EXPECT_GT(std::exchange(runs, 0), 0);
  }
  paced.draw({state, appearance, camera}, window.target());
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(maxError(window.read(), after(passesToConverge(appearance), {})), 0);
}

TEST_F(Denoising, FramesStillAccumulateIfItFails) {
  const auto failing = [](const FrameFilter::Objects& /*objects*/) -> std::unique_ptr<FrameFilter> {
    throw OutOfMemory("full");
  };
  EXPECT_EQ(maxError(after(3, failing), after(3, {})), 0);
}

}  // namespace vxs::test
