#include <gmock/gmock.h>

#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/ops/wording.hpp"

namespace vxs::test {

TEST(Operations, LengthsArePhysicalUnlessGivenInVoxels) {
  const Grid grid{.size = {9, 9, 9}, .spacing = {0.1, 0.4, 3}};
  EXPECT_EQ(parseStep("median radius=1mm").footprint(grid).halo, (Int3{10, 3, 0}));
  EXPECT_EQ(parseStep("median radius=150um").footprint(grid).halo, (Int3{2, 0, 0}));
  EXPECT_EQ(parseStep("median radius=2vox").footprint(grid).halo, (Int3{2, 2, 2}));
  EXPECT_EQ(parseStep("gaussian sigma=1mm").footprint(grid).halo, (Int3{40, 10, 1}));
}

TEST(Operations, RefuseWhatCannotWork) {
  const auto error = [](const char* line) {
    return errorOf<UsageError>([&] { parseStep(line).footprint({}); });
  };
  EXPECT_THAT(error("median radius=20vox"), testing::HasSubstr("41x41x41"));
  EXPECT_THAT(error("gaussian sigma=1e300mm"), testing::HasSubstr("limit"));
  EXPECT_THAT(error("threshold min=5 max=4"), testing::HasSubstr("min is greater than max"));
}

TEST(Operations, EachHasASentenceAndATitleForEveryParameter) {
  for (const Operation& operation : operations()) {
    for (const Parameter& parameter : operation.parameters)
      EXPECT_THAT(std::string(termFor(operation, parameter).title),
                  testing::MatchesRegex("[A-Z][a-z ]+"));
    EXPECT_THAT(sentenceFor(parseStep(operation.name + " " + operation.example), {}),
                testing::MatchesRegex("[A-Z][^={}]+"));
  }
  const LabelStyles styles{{2, {.name = "Liver {0}", .colour = {}}}};
  EXPECT_EQ(sentenceFor(parseStep("dilate radius=20um label=2,3 overwrite=no"), styles),
            "Dilate Liver {0}, Label 3 by 20 \u00B5m, avoid other labels");
  EXPECT_EQ(sentenceFor(parseStep("threshold min=3 max=40% within=2"), styles),
            "Threshold Label 1 from 3 up to 40% inside Liver {0}");
}

TEST(Operations, ASlabWithTheDeclaredHaloGivesTheSameAsTheWhole) {
  const auto engine = cpu::makeEngine();
  const Volume whole = noise({12, 9, 30}, 1, {0, 1000});
  constexpr int kSlice = 15;
  for (const char* line : {"gaussian sigma=1.3vox", "median radius=2vox", "threshold min=500"}) {
    const Step step = parseStep(line);
    const auto sliceAfterStep = [&](const Volume& input, int z) {
      Progress progress;
      const State state = step.run(sourceState(*engine, *scanOf(input)), *engine, progress);
      const Volume result =
          download(*engine, state.labels.empty() ? *state.intensities : *state.labels.only());
      return volumeFrom({12, 9, 1}, [&](Int3 at) { return voxel(result, {at.x, at.y, z}); });
    };
    const int halo = step.footprint({}).halo.z;
    const Volume slab = volumeFrom({12, 9, 2 * halo + 1}, [&](Int3 at) {
      return voxel(whole, at + Int3{0, 0, kSlice - halo});
    });
    EXPECT_TRUE(sameVoxels(sliceAfterStep(slab, halo), sliceAfterStep(whole, kSlice))) << line;
  }
}

TEST(Operations, ThresholdIncludesEndsThatTheScaleCannotStateExactly) {
  const auto engine = cpu::makeEngine();
  State state = sourceState(*engine, *scanOf(volumeFrom({10, 1, 1}, [](Int3 at) { return at.x; })));
  state.scale = {0.1, 0};
  Progress progress;
  const State result = parseStep("threshold min=0.3 max=0.7").run(state, *engine, progress);
  EXPECT_TRUE(sameVoxels(labelsOf(*engine, result), volumeFrom({10, 1, 1}, [](Int3 at) {
                           return at.x >= 3 && at.x <= 7 ? 1 : 0;
                         })));
  EXPECT_EQ(result.intensities, state.intensities);
}

}  // namespace vxs::test
