#include <gmock/gmock.h>

#include "tests/support/allocation_failure.hpp"
#include "tests/support/volumes.hpp"
#include "tests/volume/forwarding_engine.hpp"
#include "volume/document/checkpoints.hpp"
#include "volume/io/open.hpp"
#include "volume/ops/recipe.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::test {
namespace {

class ShortEngine final : public ForwardingEngine {
 public:
  std::shared_ptr<Voxels> recycle(const Layout& layout, const ContentVersion& wanted) override {
    if (isOutOfMemory()) throw OutOfMemory("out of memory");
    return ForwardingEngine::recycle(layout, wanted);
  }
  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    if (isOutOfMemory()) throw OutOfMemory("out of memory");
    return ForwardingEngine::allocateScratch(bytes);
  }
};

/// Mimics a GPU whose memory is all in pooled volumes: scratch allocation fails until `trim`.
class HoardingEngine final : public ForwardingEngine {
 public:
  void trim() override { isFull_ = false; }
  std::shared_ptr<void> allocateScratch(std::size_t bytes) override {
    if (isFull_) throw OutOfMemory("out of memory");
    return ForwardingEngine::allocateScratch(bytes);
  }

 private:
  bool isFull_ = true;
};

}  // namespace

TEST(Faults, MemoryMayRunOutAtAnyAllocation) {
  expectSurvivesEveryAllocationFailure(
      [](gl::Backend& backend) { backend.engine = std::make_unique<ShortEngine>(); });
}

TEST(Faults, PooledVolumesAreFreedForScratch) {
  HoardingEngine engine;
  Progress progress;
  Checkpoints checkpoints(engine, scanOf(noise({9, 8, 7}, 1)), 1 << 30);
  EXPECT_NE(checkpoints.run(parseRecipe("median\notsu", ""), progress).labels.only(), nullptr);
}

TEST(Faults, AFileThatGoesWhileItLoadsIsReadWholeOrNamed) {
  const Volume volume = noise({30, 20, 10}, 1, {0, 999});
  const auto scan = scanOf(volume);
  const auto engine = cpu::makeEngine();
  Progress progress;
  int refused = 0;
  for (const char* name : {"a.nii", "a.nii.gz", "a.nhdr", "a.mha", "a.tif", "a.ome.zarr", "a/"}) {
    for (const bool isRemoved : {true, false}) {
      SCOPED_TRACE(testing::Message() << name << (isRemoved ? " is removed" : " is cut short"));
      const TemporaryFolder folder;
      OutputFiles files;
      Provenance provenance(*scan);
      VolumeExport(folder / name, files)
          .write(*engine, sourceState(*engine, *scan), provenance, std::nullopt, progress);
      files.commit();
      const auto reader = findVolumes(folder / name, {}, progress).front();
      for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "")) {
        if (entry.is_regular_file())
          std::filesystem::resize_file(entry,
                                       isRemoved ? entry.file_size() : entry.file_size() / 2);
      }
      for (const std::string& own : isRemoved ? folder.names() : std::vector<std::string>{})
        std::filesystem::remove_all(folder / own);
      try {
        const Scan found = loadScan(*reader, {}, progress);

        EXPECT_TRUE(sameVoxels(found.voxels, volume));
      } catch (const FileError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith(folder / "a"));
        ++refused;
      }
    }
  }
  EXPECT_GE(refused, 8);  // the other files were already open or buffered
}

}  // namespace vxs::test
