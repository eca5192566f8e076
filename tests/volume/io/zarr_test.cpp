#include "volume/io/zarr/zarr.hpp"

#include <gmock/gmock.h>

#include "tests/support/volumes.hpp"
#include "volume/io/open.hpp"
#include "volume/io/zarr/pyramid.hpp"

namespace vxs::test {
namespace {

constexpr Int3 kSize{150, 70, 141};

void writeStore(OutputFiles& files, const Path& path, const Volume& volume, const Grid& grid) {
  const auto writer = zarr::makeWriter(path, files);
  writer->begin({.grid = grid});
  forEachSlab(grid.size, voxelCount({grid.size.x, grid.size.y, 7}),
              [&](Slices slab) { writer->write(volume->bytes(slab)); });
  writer->finish();
}

std::shared_ptr<VolumeReader> roundTrip(const Path& path, const Volume& volume, const Grid& grid) {
  OutputFiles files;
  writeStore(files, path, volume, grid);
  files.commit();
  Progress progress;
  return findVolumes(path, {}, progress).front();
}

}  // namespace

TEST(Zarr, SlabsMayComeInAnyOrderAndDepth) {
  const TemporaryFolder folder;
  const Volume volume = noise(kSize, 1, {0, 300});
  const auto reader = roundTrip(folder / "a.ome.zarr", volume, {.size = kSize});
  Slices slab;
  for (int i = 0; i < 200; ++i) {
    slab.first = (i % 5 == 0 ? i * 83 : slab.end()) % kSize.z;
    slab.count = std::min(1 + i * 37 % (i % 3 == 0 ? 100 : 9), kSize.z - slab.first);
    std::vector<Level> found(spanOf<Level>(volume->bytes(slab)).size());
    reader->read(slab, std::as_writable_bytes(std::span(found)));
    ASSERT_TRUE(std::ranges::equal(found, spanOf<Level>(volume->bytes(slab))))
        << slab.first << "+" << slab.count;
  }
}

TEST(Zarr, CoarserLevelsLieWhereTheirVoxelsCameFrom) {
  const TemporaryFolder folder;
  const Grid grid{.size = kSize,
                  .spacing = {0.5, 0.5, 1},
                  .origin = {10, -20, 30},
                  .direction = {{0, 1, 0}, {0, 0, -1}, {1, 0, 0}},
                  .oriented = true};
  const auto ramp = [](const glm::dvec3& at) { return 8 * at.x + 16 * at.y + 32 * at.z; };
  const auto reader = roundTrip(
      folder / "a.ome.zarr",
      volumeFrom(kSize, [&](Int3 at) { return static_cast<int>(ramp(toVector(at))); }), grid);
  EXPECT_EQ(reader->header().grid, grid);
  std::vector<Int3> sizes;
  for (const auto& level : reader->coarserLevels()) {
    Progress progress;
    const Scan scan = loadScan(*level, {}, progress);
    sizes.push_back(scan.grid.size);
    EXPECT_NEAR(voxel(scan.voxels, {3, 5, 7}), ramp(grid.index(scan.grid.position({3, 5, 7}))),
                1e-6);
  }
  EXPECT_THAT(sizes, testing::ElementsAre(Int3{75, 35, 141}, Int3{38, 18, 71}, Int3{19, 9, 36}));

  std::filesystem::remove_all(folder / "a.ome.zarr/2");
  EXPECT_EQ(reader->coarserLevels().size(), 1U);
}

TEST(Zarr, RowsOfChunksFitTheWritersBudget) {
  for (const int side : {300, 1024, 2048, 3000, 4096}) {
    for (const SampleType type : {SampleType::Uint8, SampleType::Uint16, SampleType::Float32}) {
      const auto levels = zarr::planPyramid(
          {.grid = {.size = {side, side, 4096}, .spacing = {1, 1, 0.1}}, .type = type});
      std::size_t bytes = 0;
      for (const auto& [size, factor, chunk] : levels) {
        const std::size_t area = voxelCount({size.x, size.y, 1});
        const bool finest = size == levels.front().size;
        if (!finest || chunk.z > 1) bytes += area * chunk.z * bytesOf(type);
        if (!finest) bytes += area * sizeof(float);
      }
      EXPECT_LE(bytes, 64U << 20) << side << " " << nameOf(type);
    }
  }
}

TEST(Zarr, AnEarlierStoreComesBackIfAnotherOutputFails) {
  const TemporaryFolder folder;
  const Grid grid{.size = {5, 4, 3}};
  const Volume before = noise(grid.size, 1);
  const auto reader = roundTrip(folder / "old.ome.zarr", before, grid);
  {
    OutputFiles files;
    for (const char* name : {"old.ome.zarr", "new.ome.zarr"})
      writeStore(files, folder / name, noise(grid.size, 2), grid);
    files.create(folder / "blocked");
    std::filesystem::create_directory(folder / "blocked");
    EXPECT_THAT(errorOf([&] { files.commit(); }), testing::HasSubstr("blocked"));
  }
  EXPECT_THAT(folder.names(), testing::ElementsAre("blocked", "old.ome.zarr"));
  Progress progress;
  EXPECT_TRUE(sameVoxels(loadScan(*reader, {}, progress).voxels, before));
}

}  // namespace vxs::test
