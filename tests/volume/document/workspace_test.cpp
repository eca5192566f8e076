// Tests the workspace features that only the window uses; the Python tests cover the rest.

#include "volume/document/workspace.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/volumes.hpp"
#include "volume/compute/cpu/cpu_engine.hpp"
#include "volume/core/orientation.hpp"
#include "volume/document/saved_labels.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr Int3 kSize{13, 8, 6};

void writeRaw(const Path& path, const Volume& volume) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(volume->voxels().data()),
             static_cast<std::streamsize>(volume->voxels().size_bytes()));
}

struct WorkspaceTest : testing::Test {
  WorkspaceTest() {
    writeRaw(source, noise(kSize, 1, {0, 1000}));
    original.link = {source, {.raw = RawLayout{kSize}}, "", {source}};
    Scan scan =
        loadScan(*findVolumes(source, original.link.options, progress).front(), {}, progress);
    scan.labels = {
        {layerOf(noise(kSize, 2, {0, 3}))}, {{2, {"Schädel", Colour{1, 2, 3}, true}}}, {"Mind."}};
    setGeometry(scan, glm::dvec3(0.1, 0.2, 0.7), directionFromLetters("SRA"));
    original.scan = std::make_shared<const Scan>(scan);
    original.steps = parseRecipe("median\n# off: gaussian\nthreshold min=500", "test");
    original.measurements = R"([{"ruler": "µ"}])";
    original.views = "{\n}";
  }

  State resultOf(const Workspace& workspace) {
    return Checkpoints(*engine, workspace.scan, 0).run(workspace.steps, progress);
  }
  void save() { saveWorkspace(path, original, *engine, resultOf(original), progress); }
  Workspace open(const SourceChoice& search = {}) {
    return WorkspaceFile(path).load({{kScanName, search}}, progress);
  }
  std::pair<SourceError::Kind, Path> faultOf(const SourceChoice& search = {}) {
    try {
      open(search);
    } catch (const SourceError& error) {
      return {error.kind(), error.source()};
    }
    throw std::logic_error("it opened");
  }

  void expectTheSameWorkspace(const Workspace& found) const {
    const Scan& scan = *found.scan;
    EXPECT_TRUE(sameVoxels(scan.voxels, original.scan->voxels));
    EXPECT_TRUE(sameVoxels(onlyLayer(scan.labels.layers), onlyLayer(original.scan->labels.layers)));
    EXPECT_TRUE(std::tie(scan.grid, scan.gridInFile, scan.scale, scan.range, scan.labels.styles) ==
                std::tie(original.scan->grid, original.scan->gridInFile, original.scan->scale,
                         original.scan->range, original.scan->labels.styles));
    EXPECT_EQ(noticesOf(scan), noticesOf(*original.scan));
    EXPECT_EQ(found.steps, original.steps);
    EXPECT_EQ(found.measurements, original.measurements);
    EXPECT_EQ(found.views, original.views);
    EXPECT_EQ(found.file, path);
  }

  TemporaryFolder folder;
  Path source = folder / "not UTF-8 \xE4.raw";
  Path path = folder / "work.vxs";
  std::unique_ptr<Engine> engine = cpu::makeEngine();
  Progress progress;
  Workspace original;
};

}  // namespace

TEST_F(WorkspaceTest, GivesBackAllThatItWasGiven) {
  save();
  expectTheSameWorkspace(open());
  EXPECT_FALSE(open().holdsSource);
  EXPECT_EQ(open().link.files, std::vector{source});
  EXPECT_TRUE(sameVoxels(onlyLayer(WorkspaceFile(path).savedLabels(progress).layers),
                         labelsOf(*engine, resultOf(original))));
}

TEST_F(WorkspaceTest, AsksForASourceThatIsMissingOrChanged) {
  using enum SourceError::Kind;
  save();
  const Path moved = folder / "moved.raw";
  fs::rename(source, moved);
  EXPECT_EQ(faultOf(), std::pair(Missing, source));
  EXPECT_EQ(faultOf({path}), std::pair(Missing, path));
  expectTheSameWorkspace(open({moved}));
  EXPECT_EQ(open({moved}).link.path, moved);

  const Volume other = noise(kSize, 3, {0, 1000});
  writeRaw(source, other);
  EXPECT_EQ(faultOf(), std::pair(Changed, source));
  const Workspace accepted = open({.acceptsChanged = true});
  EXPECT_TRUE(sameVoxels(accepted.scan->voxels, other));
  EXPECT_EQ(accepted.scan->grid, original.scan->grid);
}

TEST_F(WorkspaceTest, HoldsItsSourceIfAskedToOrIfThatIsGone) {
  original.holdsSource = true;
  save();
  fs::remove(source);
  original = open();
  EXPECT_TRUE(original.holdsSource);
  EXPECT_EQ(original.link.path, source);
  EXPECT_TRUE(sameVoxels(original.scan->voxels, noise(kSize, 1, {0, 1000})));
  original.holdsSource = false;
  save();
  expectTheSameWorkspace(open());
}

TEST_F(WorkspaceTest, NeedsNoFileForTheBuiltInSample) {
  original = {{}, std::make_shared<const Scan>(makePhantom({20, 21, 22}, progress))};
  save();
  EXPECT_TRUE(sameVoxels(open().scan->voxels, original.scan->voxels));
  EXPECT_EQ(open().link.path, "");
  EXPECT_EQ(onlyLayer(WorkspaceFile(path).savedLabels(progress).layers), nullptr);
}

TEST_F(WorkspaceTest, ASaveThatFailsKeepsTheOldFileAndTheSource) {
  save();
  Workspace later = original;
  later.steps.clear();
  Progress cancelled;
  cancelled.cancel();
  EXPECT_THROW(saveWorkspace(path, later, *engine, resultOf(later), cancelled), Cancelled);
  EXPECT_THAT(errorOf([&] { saveWorkspace(source, later, *engine, resultOf(later), progress); }),
              HasSubstr("its own input"));
  expectTheSameWorkspace(open());
  EXPECT_EQ(folder.names().size(), 2);
}

TEST_F(WorkspaceTest, SavedLabelsCanBeTakenEvenWhereLockedAndOutliveTheNextSave) {
  original.steps = parseRecipe("threshold min=500\ndescribe lock=yes\ncrop from=2,1,1", "test");
  save();
  const Volume expected = labelsOf(*engine, resultOf(original));
  writeRaw(source, noise(kSize, 3, {0, 1000}));
  original = open({.acceptsChanged = true});
  const SavedLabels saved = WorkspaceFile(path).savedLabels(progress);
  Document document(*engine, original.scan, 0);
  document.append(original.steps, progress);
  const Volume replayed = labelsOf(*engine, document.state());
  std::int64_t differing = 0;
  for (std::size_t i = 0; i < expected->voxels().size(); ++i)
    differing += expected->voxels()[i] != replayed->voxels()[i] ? 1 : 0;
  ASSERT_GT(differing, 50);
  EXPECT_EQ(countDifferences(*engine, document.state(), saved, progress), differing);

  restoreSavedLabels(document, saved, progress);
  EXPECT_EQ(countDifferences(*engine, document.state(), saved, progress), 0);
  original.scan = document.scan();
  original.steps = document.steps();
  save();
  EXPECT_TRUE(sameVoxels(labelsOf(*engine, resultOf(open())), expected));
  document.undo(progress);
  EXPECT_TRUE(sameVoxels(labelsOf(*engine, document.state()), replayed));
}

TEST_F(WorkspaceTest, ADamagedByteIsAnErrorOrChangesNothing) {
  original.holdsSource = true;
  save();
  const std::string whole = readTextFile(path);
  const Volume labels = onlyLayer(WorkspaceFile(path).savedLabels(progress).layers);
  std::size_t refused = 0;
  for (std::size_t at = 0; at < whole.size() && !HasFailure(); ++at) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    std::ofstream(path, std::ios::binary) << damaged;
    try {
      const Volume found = onlyLayer(WorkspaceFile(path).savedLabels(progress).layers);
      expectTheSameWorkspace(open());
      EXPECT_TRUE(sameVoxels(found, labels)) << at;
    } catch (const FileError& error) {
      EXPECT_THAT(error.what(), HasSubstr("work.vxs"));
      ++refused;
    }
  }
  EXPECT_GT(refused, whole.size() / 2);
}

}  // namespace vxs::test
