#include <algorithm>
#include <atomic>
#include <future>

#include "tests/cuda/gpu.hpp"
#include "tests/cuda/traffic.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/document/document.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

using namespace gl;

struct MainPath : testing::Test {
  EglContext context;
  Backend backend;
  Progress progress;
  Appearance appearance = plainAppearance(RenderMode::Mip);

 protected:
  void SetUp() override { makeInteropEngine(backend); }
};

Camera fromTheFront(const ShownState& state) {
  return Camera::framing(state.grid, Side::Anterior, Projection::Parallel);
}

/// The bytes copied to or from the host by four steps, each followed by a 3D view and a slice.
std::size_t trafficOfStepsAndFrames(const Backend& backend, const Appearance& appearance,
                                    Int3 size) {
  ShownState shown;
  Document document(*backend.engine, scanOf(noise(size, 1, {0, 1000})), 0,
                    [&](const State& state) { shown = backend.presenter->present(state); });
  Raycaster raycaster;
  SliceRenderer slicer;
  Canvas canvas;
  canvas.resize({64, 64});
  const std::size_t bytes = hostTrafficOf([&] {
    for (const Step& step :
         parseRecipe("gaussian\ngaussian sigma=3vox\nmedian\nthreshold min=10%", "test")) {
      Progress progress;
      document.append({step}, progress);
      raycaster.draw(shown, appearance, fromTheFront(shown), canvas);
      slicer.draw(shown, appearance,
                  SliceCamera{}.geometry(shown.grid, middleVoxel(shown.grid), canvas.size()),
                  canvas);
      glFinish();
    }
  });
  const Pixel labelled = canvas.read().at(32, 32);
  EXPECT_GT(labelled.blue, labelled.red + 30);
  return bytes;
}

}  // namespace

TEST_F(MainPath, WhatCudaWritesIsWhatTheFrameShows) {
  // The volume holds a cube of value 600, and one speck of value 1000 that a median removes.
  const Volume volume = volumeFrom({45, 45, 45}, [](Int3 at) {
    if (at == Int3{5, 20, 39}) return 1000;
    return fitsIn({at - Int3{15, 15, 15}, {1, 1, 1}}, {15, 15, 15}) ? 600 : 0;
  });
  Document document(*backend.engine, scanOf(volume), 0);
  const auto frame = [&] {
    const ShownState shown = backend.presenter->present(document.state());
    return raycast(shown, appearance, fromTheFront(shown), {45, 45});
  };
  EXPECT_EQ(frame().at(5, 5), (Pixel{255, 255, 255}));
  document.append({parseStep("median")}, progress);
  EXPECT_EQ(frame().at(5, 5), Pixel{});
  EXPECT_EQ(frame().at(22, 22), (Pixel{153, 153, 153}));
  document.append({parseStep("threshold min=500")}, progress);
  EXPECT_GT(frame().at(22, 22).blue, frame().at(22, 22).red + 60);
}

TEST_F(MainPath, AStepAndItsFrameMoveNoVoxelsToOrFromTheHost) {
  const Int3 size{128, 128, 128};
  // Filter weights and a grey level range do cross the bus, but take less than two rows of voxels.
  EXPECT_LT(trafficOfStepsAndFrames(backend, appearance, size), 512);

  // As a control, the same counter does see the voxels when interop is off.
  Backend copying;
  makePlainEngine(copying);
  copying.presenter = makeUploadPresenter(*copying.engine);
  EXPECT_GT(trafficOfStepsAndFrames(copying, appearance, size),
            4 * voxelCount(size) * sizeof(Level));
}

TEST_F(MainPath, AMeshReachesItsBuffersWithoutTheHostAndIsAsOnTheCpu) {
  const auto scan = scanOf(noise({70, 61, 50}, 1, {0, 1000}));
  const Steps steps =
      parseRecipe("median\nmedian\nthreshold min=520\nthreshold max=450 label=2", "test");
  const auto host = cpu::makeEngine();
  const State onGpu = Checkpoints(*backend.engine, scan, 0).run(steps, progress);
  const State onCpu = Checkpoints(*host, scan, 0).run(steps, progress);
  for (const MeshSurface surface : {MeshSurface::Voxels, MeshSurface::Smooth}) {
    std::shared_ptr<const ShownMesh> shown;
    const std::size_t traffic = hostTrafficOf([&] {
      shown = backend.presenter->present(
          previewMeshes({*backend.engine, progress}, onGpu, {surface, 10}));
    });
    const auto expected = previewMeshes({*host, progress}, onCpu, {surface, 10}).parts.at(0);
    const auto expectBuffer = [](const Buffer& buffer, const auto& elements) {
      const std::span bytes = std::as_bytes(std::span(elements));
      std::vector<std::byte> found(bytes.size());
      glGetNamedBufferSubData(buffer.id(), 0, std::ssize(found), found.data());
      EXPECT_TRUE(std::ranges::equal(found, bytes));
    };
    expectBuffer(shown->parts.at(0).vertices, expected.vertices.read());
    expectBuffer(shown->parts.at(0).triangles, expected.triangles.read());
    // Only counts and tables cross, and for the smooth surface the values that set its level.
    if (surface == MeshSurface::Voxels) {
      EXPECT_LT(traffic, expected.triangles.count());
    }
  }
}

TEST_F(MainPath, AnotherThreadDrawsTheInputOfALongStepWhichIsThenCancelled) {
  Document document(*backend.engine, scanOf(noise({256, 256, 256}, 1, {0, 1000})), 0);
  const ShownState shown = backend.presenter->present(document.state());
  const Picture before = slice(shown, appearance, Plane::Axial, {64, 64});

  std::atomic<bool> stepEnded = false;
  auto viewer = std::async(std::launch::async, [&] {
    const EglContext own(&context);
    int framesWithProgress = 0;
    for (double last = 0; framesWithProgress < 5 && !stepEnded;) {
      EXPECT_TRUE(slice(shown, appearance, Plane::Axial, {64, 64}).pixels == before.pixels);
      if (progress.fraction() > std::exchange(last, progress.fraction())) ++framesWithProgress;
    }
    progress.cancel();
    return framesWithProgress;
  });
  EXPECT_THROW(document.append({parseStep("median radius=12vox")}, progress), Cancelled);
  stepEnded = true;
  EXPECT_EQ(viewer.get(), 5);
  EXPECT_EQ(backend.presenter->present(document.state()).intensities, shown.intensities);
}

TEST_F(MainPath, NoFrameShowsAHalfWrittenOrRecycledTexture) {
  Document document(*backend.engine, scanOf(noise({200, 200, 200}, 0, {1000, 1000})), 0);
  std::mutex mutex;
  std::pair<ShownState, int> published{backend.presenter->present(document.state()), 0};
  std::array<Pixel, 4> colours{};
  const auto publish = [&](int label) {
    document.setPreview(parseStep("threshold label=" + std::to_string(label)), progress);
    const ShownState shown = backend.presenter->present(document.state());
    const std::scoped_lock lock(mutex);
    published = {shown, label};
  };
  for (int label = 1; label <= 3; ++label) {
    publish(label);
    colours.at(label) = slice(published.first, appearance, Plane::Coronal, {50, 50}).at(0, 0);
  }

  auto viewer = std::async(std::launch::async, [&] {
    const EglContext own(&context);
    for (int frame = 0; frame < 100; ++frame) {
      const auto [shown, label] = [&] {
        const std::scoped_lock lock(mutex);
        return published;
      }();
      EXPECT_EQ(std::ranges::count(slice(shown, appearance, Plane::Coronal, {50, 50}).pixels,
                                   colours.at(label)),
                2500);
    }
  });
  for (int round = 0; viewer.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
       ++round)
    publish(1 + round % 3);
  viewer.get();
}

}  // namespace vxs::test
