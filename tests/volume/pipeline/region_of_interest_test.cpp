#include <gmock/gmock.h>

#include <fstream>
#include <glm/geometric.hpp>

#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/document/workspace.hpp"
#include "volume/io/region_reader.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::test {
namespace {

class RegionsOfInterest : public testing::Test {
 protected:
  static constexpr Int3 kSize{150, 70, 141};
  static constexpr Box kBox{{67, 9, 61}, {70, 41, 33}};

  std::shared_ptr<VolumeReader> fileOf(const std::string& name, const Volume& volume) {
    const auto scan = scanOf(volume, {.size = {},
                                      .spacing = {0.5, 0.6, 0.7},
                                      .origin = {10, -20, 30},
                                      .direction = {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}},
                                      .oriented = true});
    OutputFiles files;
    Provenance provenance(*scan);
    VolumeExport(folder / name, files)
        .write(*engine, sourceState(*engine, *scan), provenance, std::nullopt, progress);
    files.commit();
    return findVolumes(folder / name, {}, progress).front();
  }

  static Volume valuesOf(const Scan& scan) {
    return volumeFrom(scan.grid.size, [&](Int3 at) {
      return static_cast<int>(std::lround(scan.scale.value(voxel(scan.voxels, at))));
    });
  }

  static Volume cut(const Volume& volume) {
    return volumeFrom(kBox.size, [&](Int3 at) { return voxel(volume, at + kBox.origin); });
  }

  Volume labelsAfter(const std::string& recipe, const Scan& scan) {
    Checkpoints runner(*engine, std::make_shared<Scan>(scan), 0);
    return labelsOf(*engine, runner.run(parseRecipe(recipe, "test"), progress));
  }

  TemporaryFolder folder;
  Progress progress;
  std::unique_ptr<Engine> engine = cpu::makeEngine();
};

}  // namespace

TEST_F(RegionsOfInterest, ARegionHasTheScansVoxelsInTheirPlaces) {
  const Volume volume = noise(kSize, 1, {0, 4000});
  for (const char* name : {"a.nii", "a.nii.gz", "a.nrrd", "a.ome.zarr", "dicom/"}) {
    SCOPED_TRACE(name);
    const auto reader = fileOf(name, volume);
    const Scan region = loadRegionOfInterest(*reader, {kSize, kBox}, {}, progress);
    EXPECT_TRUE(sameVoxels(valuesOf(region), cut(volume)));
    const glm::dvec3 corner{10 + 9 * 0.6, -20 + 67 * 0.5, 30 - 61 * 0.7};
    EXPECT_LT(glm::distance(region.grid.origin, corner), 1e-4);
    EXPECT_LT(glm::distance(region.wholeGrid().origin, {10, -20, 30}), 1e-4);
  }
}

TEST_F(RegionsOfInterest, ACoarseVoxelIsTheMeanOfItsMiddleSlice) {
  const Volume volume = noise(kSize, 2, {0, 4000});
  const RegionOfInterest coarse{kSize, kBox, {4, 3, 5}};
  const Volume expected = volumeFrom({18, 14, 7}, [&](Int3 at) {
    const int z = 61 + (at.z < 6 ? 5 * at.z + 2 : 31);
    double sum = 0;
    int count = 0;
    for (int y = 3 * at.y; y < std::min(3 * at.y + 3, 41); ++y) {
      for (int x = 4 * at.x; x < std::min(4 * at.x + 4, 70); ++x, ++count)
        sum += voxel(volume, {67 + x, 9 + y, z});
    }
    return static_cast<int>(std::rint(sum / count));
  });
  for (const char* name : {"a.nii", "a.tif"})
    EXPECT_TRUE(sameVoxels(
        valuesOf(loadRegionOfInterest(*fileOf(name, volume), coarse, {}, progress)), expected));
}

TEST_F(RegionsOfInterest, AnOverviewOfAPyramidReadsOnlyACoarseLevel) {
  const auto ramp = [](const glm::dvec3& at) { return 10 * at.x + 20 * at.y + 30 * at.z; };
  const auto reader = fileOf("a.ome.zarr", volumeFrom({128, 64, 128}, [&](Int3 at) {
                               return static_cast<int>(ramp(toVector(at)));
                             }));
  std::filesystem::remove_all(folder / "a.ome.zarr/0");
  const Scan overview = loadRegionOfInterest(
      *reader, {{128, 64, 128}, wholeBox({128, 64, 128}), {2, 2, 2}}, {}, progress);
  EXPECT_TRUE(sameVoxels(valuesOf(overview), volumeFrom({64, 32, 64}, [&](Int3 at) {
                           return static_cast<int>(ramp(2.0 * toVector(at) + 0.5));
                         })));
}

TEST_F(RegionsOfInterest, StepsNameTheWholeScansVoxels) {
  const auto reader = fileOf("a.nii", noise(kSize, 3, {0, 100}));
  const InputOptions options{.spacing = glm::dvec3(0.3, 0.2, 0.25)};
  const Scan whole = loadScan(*reader, options, progress);
  const Scan region = loadRegionOfInterest(*reader, {kSize, kBox}, options, progress);
  for (const char* recipe :
       {"paint points=60,20,70;100,30,80 radius=1.1mm", "region center=80,30,70 size=4.1mm",
        "region shape=cylinder", "threshold min=50\ngrow seed=1,1,1 min=101 label=2",
        "grow seed=100,30,77 min=0",
        "scissors outline=70.31,10.17,70;120.23,15.41,70;90.19,45.37,70 action=fill-inside"}) {
    SCOPED_TRACE(recipe);
    const Volume found = labelsAfter(recipe, region);
    EXPECT_THAT(found->voxels(), testing::Contains(1));
    EXPECT_TRUE(sameVoxels(found, cut(labelsAfter(recipe, whole))));
  }
  const std::string crop = "threshold min=50\ncrop from=70,10,65 to=99,29,80";
  EXPECT_TRUE(sameVoxels(labelsAfter(crop, region), labelsAfter(crop, whole)));
}

TEST_F(RegionsOfInterest, LabelsOfTheWholeAreCutAlike) {
  const Volume labels = noise(kSize, 5, {0, 9});
  Scan region =
      loadRegionOfInterest(*fileOf("a.nii", noise(kSize, 4)), {kSize, kBox}, {}, progress);
  attachMatchingLabels(region, {fileOf("labels.nii.gz", labels)}, progress);
  EXPECT_TRUE(sameVoxels(onlyLayer(region.labels.layers), cut(labels)));
  EXPECT_THAT(region.labels.notices, testing::IsEmpty());
}

TEST_F(RegionsOfInterest, AWorkspaceOpensOnItsRegionOfInterest) {
  const auto reader = fileOf("a.nii", noise(kSize, 6));
  const auto scan = std::make_shared<Scan>(loadRegionOfInterest(
      *reader, {kSize, kBox, {2, 2, 4}}, {.spacing = glm::dvec3(0.3, 0.2, 0.25)}, progress));
  for (const bool embeds : {false, true}) {
    saveWorkspace(folder / "a.vxs",
                  {.link = {folder / "a.nii"}, .scan = scan, .holdsSource = embeds}, progress);
    const Workspace opened = WorkspaceFile(folder / "a.vxs").load({}, progress);
    EXPECT_EQ(opened.scan->roi, scan->roi);
    EXPECT_EQ(opened.scan->grid, scan->grid);
    EXPECT_TRUE(sameVoxels(opened.scan->voxels, scan->voxels));
  }
}

TEST(RegionOfInterest, FineAxesBecomeCoarserFirstAndALongOneAlone) {
  const auto fits = [](Int3 size) {
    return voxelCount(size) <= 1 << 27 && std::max({size.x, size.y, size.z}) <= 2048;
  };
  const auto binFor = [&](Int3 size, const glm::dvec3& spacing) {
    return finestRegionOfInterest({size, spacing}, wholeBox(size), fits).bin;
  };
  EXPECT_EQ(binFor({512, 512, 512}, {1, 1, 1}), (Int3{1, 1, 1}));
  EXPECT_EQ(binFor({4096, 4096, 4096}, {1, 1, 1}), (Int3{8, 8, 8}));
  EXPECT_EQ(binFor({2048, 2048, 500}, {1, 1, 10}), (Int3{4, 4, 1}));
  EXPECT_EQ(binFor({100, 100, 5000}, {1, 1, 1}), (Int3{1, 1, 3}));
  EXPECT_EQ(largestBoxAbout({10, 2000, 4090}, {4096, 4096, 4096}, fits),
            (Box{{0, 1744, 3584}, {512, 512, 512}}));
}

}  // namespace vxs::test
