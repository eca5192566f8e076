#include "volume/compute/cpu/cpu_engine.hpp"

#include "tests/support/all_steps.hpp"
#include "tests/support/engine_contract.hpp"
#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/layers.hpp"
#include "volume/compute/kernels/denoisers.hpp"
#include "volume/compute/kernels/filters.hpp"
#include "volume/compute/kernels/masks.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {

INSTANTIATE_TEST_SUITE_P(Engines, EngineContract,
                         testing::Values(EngineUnderTest{
                             "Cpu", false,
                             [](gl::Backend& backend) { backend.engine = cpu::makeEngine(); }}),
                         EngineTest::nameOf);

TEST(CpuSpecialisations, GiveTheSameBitsAsTheirReferences) {
  const auto fastest = cpu::makeEngine();
  const auto reference = cpu::makeReferenceEngine();
  const auto compare = [&](const Scan& scan, const std::string& line) {
    SCOPED_TRACE(line);
    const auto resultOn = [&](Engine& engine) {
      Progress progress;
      const State state = parseStep(line).run(sourceState(engine, scan), engine, progress);
      return std::tuple(download(engine, *state.intensities), downloaded(engine, state.labels),
                        state.measures.empty() ? "" : tablesOf(engine, state));
    };
    const auto [intensities, labels, tables] = resultOn(*fastest);
    const auto expected = resultOn(*reference);
    EXPECT_TRUE(sameVoxels(intensities, std::get<0>(expected)));
    EXPECT_TRUE(sameLabels(labels, std::get<1>(expected)));
    EXPECT_EQ(tables, std::get<2>(expected));
  };
  const std::array<std::function<int(Int3)>, 6> patterns{
      [](Int3 at) { return (at.x + at.y + at.z) % 2; },
      [](Int3 at) { return (at.x * at.x * 7 + at.y * at.z * 5 + at.x * at.y) % 11 % 3; },
      [](Int3 at) { return (at.x / 2 + at.y * 3 + at.z) % 3 + at.x % 5 * 16; },
      [](Int3 at) { return (at.x / 40 + at.y / 7 + at.z / 4) % 3; },
      [](Int3 at) {
        return at == Int3{0, 2, 1} ? 0 : 1;
      },
      nullptr};
  for (const Int3 size : {Int3{1, 9, 4}, {64, 5, 3}, {131, 23, 11}}) {
    for (const auto& pattern : patterns) {
      SCOPED_TRACE(testing::Message() << size << ", pattern " << &pattern - patterns.data());
      Scan scan = *scanOf(noise(size, 1), {.size = {}, .spacing = {0.7, 0.5, 1.3}});
      if (pattern) scan.labels.layers = {layerOf(volumeFrom(size, pattern))};
      for (const char* line : {"minimum radius=1mm",
                               "maximum radius=13vox",
                               "tophat",
                               "median radius=1mm",
                               "threshold min=40% within=1",
                               "unsharp amount=9",
                               "gradient",
                               "resample spacing=0.9mm interpolation=cubic",
                               "distance",
                               "distance label=1,2",
                               "thickness",
                               "otsu within=2",
                               "grow seed=0,0,0 within=1 min=9000",
                               "dilate overwrite=no",
                               "erode radius=16vox",
                               "erode radius=2mm",
                               "dilate radius=0vox",
                               "smooth",
                               "fill-holes",
                               "islands min-size=3",
                               "split",
                               "fill-between",
                               "measure of=1,2"})
        compare(scan, line);
      if (pattern) continue;
      for (const char* line : {"minimum radius=1mm", "maximum radius=13vox", "median",
                               "median radius=2vox", "median radius=1mm", "median radius=0.7mm"})
        compare(*withFloats(scan), line);
    }
  }
}

TEST(CpuSpecialisations, FiltersAreWithinALevelOfTheirReferences) {
  const auto engine = cpu::makeEngine();
  const auto reference = cpu::makeReferenceEngine();
  Progress progress;
  const Volume input = noise({23, 9, 7}, 1);
  const auto resultOf = [&](Engine& runner, const KernelCall& kernel,
                            VoxelType type = VoxelType::Uint16) {
    const auto values = runner.upload(input, Role::Intensities);
    return download(runner, *ExecutionContext{runner, progress}.make(
                                {values->size(), Role::Intensities, type}, kernel, values.get()));
  };
  const SeparableKernel gaussian = gaussianKernel({1, 0.7, 0.4}, {4, 3, 2});
  EXPECT_TRUE(sameVoxels(resultOf(*engine, kernels::Convolve{gaussian}),
                         resultOf(*reference, kernels::Convolve{gaussian}), 1));

  const auto compare = [&](const KernelCall& kernel) {
    EXPECT_TRUE(sameVoxels(resultOf(*engine, kernel), resultOf(*reference, kernel), 1));
  };
  EXPECT_TRUE(sameVoxels(resultOf(*engine, kernels::Convolve{gaussian}),
                         resultOf(*reference, kernels::Sharpen{gaussian, {1, 0, 0}}), 1));
  compare(kernels::Bilateral{{2, 1, 3}, {0.5, 1, 0.2F}, 1e-9F});
  compare(kernels::NonLocalMeans{{2, 1, 2}, {1, 1, 1}, 1e-10F});
  compare(kernels::NonLocalMeans{{1, 3, 0}, {2, 2, 0}, 1e-10F});

  kernels::GradientMagnitude gradient{{gaussian, gaussian, gaussian}, 32768, 2};
  for (int axis = 0; axis < 3; ++axis) {
    for (int offset = -gaussian.radius()[axis]; float& weight : gradient.parts[axis].weights[axis])
      weight *= static_cast<float>(offset++);
  }
  const auto byAxes =
      gradientMagnitude({*engine, progress}, *engine->upload(input, Role::Intensities), gradient);
  EXPECT_TRUE(sameVoxels(download(*engine, *byAxes),
                         resultOf(*reference, gradient, VoxelType::Float32), 1));
}

TEST(CpuSpecialisations, SmoothingAMaskInOneKernelEqualsThreePasses) {
  const auto engine = cpu::makeEngine();
  Progress progress;
  const ExecutionContext context{*engine, progress};
  const Volume labels = noise({37, 9, 7}, 1, {0, 1});
  State state = sourceState(*engine, *scanOf(labels));
  setLabels(*engine, state, labels);
  const Mask input = maskOf(context, state, {1});
  const Mask found(*engine, input.size);
  kernels::SmoothMask kernel{input.view(), found.view()};
  for (auto& weights : kernel.weights) std::ranges::copy(gaussianWeights(1, 4), weights.begin());
  context.run(kernel, found.words.size, 1);
  const Mask expected =
      maskOf(context, parseStep("smooth sigma=1vox").run(state, *engine, progress), {1});
  EXPECT_EQ(found.words.memory.read(), expected.words.memory.read());
}

}  // namespace vxs::test
