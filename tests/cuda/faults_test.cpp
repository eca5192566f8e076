#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include "tests/cuda/gpu.hpp"
#include "tests/support/allocation_failure.hpp"
#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/connected_components.hpp"
#include "volume/document/document.hpp"
#include "volume/document/workspace.hpp"
#include "volume/ops/recipe.hpp"

// The linker's --wrap sends CUDA's allocations here, and pinned allocations to traffic.cpp.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
cudaError_t __real_cudaMalloc(void** memory, std::size_t bytes);
decltype(cudaMalloc3DArray) __real_cudaMalloc3DArray;
decltype(cudaMallocFromPoolAsync) __real_cudaMallocFromPoolAsync;
cudaError_t __real_cudaGraphicsGLRegisterImage(cudaGraphicsResource** resource, unsigned image,
                                               unsigned target, unsigned flags);

cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  return vxs::test::isOutOfMemory() ? cudaErrorMemoryAllocation : __real_cudaMalloc(memory, bytes);
}

cudaError_t __wrap_cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned flags) {
  return vxs::test::isOutOfMemory() ? cudaErrorMemoryAllocation
                                    : __real_cudaMalloc3DArray(array, format, extent, flags);
}

cudaError_t __wrap_cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  return vxs::test::isOutOfMemory() ? cudaErrorMemoryAllocation
                                    : __real_cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}

cudaError_t __wrap_cudaGraphicsGLRegisterImage(cudaGraphicsResource** resource, unsigned image,
                                               unsigned target, unsigned flags) {
  return vxs::test::isOutOfMemory()
             ? cudaErrorMemoryAllocation
             : __real_cudaGraphicsGLRegisterImage(resource, image, target, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace vxs::test {
namespace {

class GpuFault : public testing::TestWithParam<EngineUnderTest> {
 public:
  gl::EglContext context;
};

/// Launches a kernel on an invalid address, so that every later CUDA call in this process fails.
void poison(Engine& engine) {
  Progress progress;
  const kernels::List nodes{1000};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto* nowhere = reinterpret_cast<kernels::Node*>(std::uintptr_t{1} << 20);
  engine.launch(kernels::InitUnionFind{nodes, {nowhere}}, {}, wholeBox(nodes.items()), 1, progress);
}

void recoverFromStickyError(const EngineUnderTest& kind) {
  const TemporaryFolder folder;
  const auto scan = scanOf(noise({40, 21, 19}, 1));
  const Steps steps = parseRecipe("median\nthreshold min=30000", "");
  Progress progress;
  gl::Backend backend;
  kind.make(backend);
  gl::ShownState shown;
  Document document(*backend.engine, scan, 1 << 30, [&](const State& state) {
    if (backend.presenter) shown = backend.presenter->present(state);
  });
  document.append(steps, progress);
  const Volume labels = labelsOf(*backend.engine, document.state());
  poison(*backend.engine);
  for (const char* step : {"islands keep=1", "gaussian"}) {
    EXPECT_THAT(errorOf([&] { document.append({parseStep(step)}, progress); }),
                testing::HasSubstr("until Voxelsmith is started again"));
  }
  saveWorkspace(folder / "a.vxs",
                {.link = {}, .scan = scan, .steps = document.steps(), .holdsSource = true},
                progress);
  const Workspace saved = WorkspaceFile(folder / "a.vxs").load({}, progress);
  const auto cpu = cpu::makeEngine();
  EXPECT_TRUE(sameVoxels(
      labelsOf(*cpu, Checkpoints(*cpu, saved.scan, 0).run(saved.steps, progress)), labels));
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Engines, GpuFault, testing::ValuesIn(kCudaEngines), EngineTest::nameOf);

TEST_P(GpuFault, MemoryMayRunOutAtAnyAllocation) {
  expectSurvivesEveryAllocationFailure(GetParam().make);
}

TEST_P(GpuFault, AStickyErrorIsReportedAndTheDocumentReopensOnTheCpu) {
  gl::Backend probe;
  GetParam().make(probe);
  if (!probe.engine) return;
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto inChild = [] {
    recoverFromStickyError(GetParam());
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::_Exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(inChild(), testing::ExitedWithCode(0), "");
}

}  // namespace vxs::test
