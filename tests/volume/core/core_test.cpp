#include <glm/geometric.hpp>

#include "tests/support/volumes.hpp"
#include "volume/analysis/intensity_summary.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/text.hpp"
#include "volume/model/phantom.hpp"

namespace vxs::test {

TEST(Text, PrintableKeepsUtf8AndDisarmsTheRest) {
  EXPECT_EQ(printable("Sch\u00E4del \u982D \U0001F600"), "Sch\u00E4del \u982D \U0001F600");
  EXPECT_EQ(printable("a\x1B[2Jb\nc\u009B"), "a [2Jb c ");
  EXPECT_EQ(printable("\xE4x\xC0\x80\xED\xA0\x80\xE2\x82"), "?x" + std::string(7, '?'));
}

TEST(Box, SlabsCoverAVolumeOnce) {
  for (const std::int64_t most : {1, 100, 250, 100000}) {
    int next = 0;
    forEachSlab({10, 10, 7}, most, [&](Slices slab) {
      EXPECT_EQ(slab.first, next);
      EXPECT_LE(slab.count, std::max<std::int64_t>(most / 100, 1));
      next = slab.end();
    });
    EXPECT_EQ(next, 7);
  }
  EXPECT_EQ(linearIndex({1, 0, 4095}, {4096, 4096, 4096}), (std::int64_t{4095} << 24) + 1);
}

TEST(Scan, TypicalRangeIgnoresOutliersAndIsNeverEmpty) {
  const auto typicalRange = [](const Volume& volume) {
    const auto engine = cpu::makeEngine();
    Progress progress;
    return intensitySummaryOf(*engine, sourceState(*engine, *scanOf(volume)), progress).typical;
  };
  const Volume speckled =
      volumeFrom({100, 100, 1}, [](Int3 at) { return at == Int3{} ? 60000 : 100 + at.x; });
  EXPECT_EQ(typicalRange(speckled), (ValueRange{100, 199}));
  EXPECT_EQ(typicalRange(noise({2, 2, 2}, 0, {7, 7})), (ValueRange{7, 8}));
}

TEST(Phantom, IsANoisyHeadInHounsfieldUnits) {
  Progress progress;
  const Scan scan = makePhantom({104, 128, 112}, progress);
  const auto around = [&](const glm::dvec3& position) {
    const glm::ivec3 centre = glm::round(scan.grid.index(position));
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < 27; ++i) {
      const double value = scan.scale.value(voxel(
          scan.voxels, {centre.x + i % 3 - 1, centre.y + i / 3 % 3 - 1, centre.z + i / 9 - 1}));
      sum += value;
      squares += value * value;
    }
    return std::pair{sum / 27, std::sqrt(squares / 27 - sum * sum / 729)};
  };
  EXPECT_NEAR(around({85, -105, 100}).first, -1000, 10);
  EXPECT_NEAR(around({-34, 30, 40}).first, 30, 15);
  EXPECT_NEAR(around({-34, 30, 40}).second, 14, 6);
  EXPECT_GT(around({34, 30, 40}).first, 300);  // the calcification is on the left
  EXPECT_GT(around({0, 8, 97}).first, 600);    // the top of the skull
  EXPECT_TRUE(sameVoxels(makePhantom(scan.grid.size, progress).voxels, scan.voxels));
}

}  // namespace vxs::test
