#include "volume/document/journal.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/support/volumes.hpp"
#include "volume/model/phantom.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs::test {
namespace {

namespace fs = std::filesystem;

constexpr Int3 kSize{9, 8, 7};

Step strokeNumber(int number) {
  return parseStep(fmt::format("paint points={},1.25,2;3,4,5", 1000 + number));
}

/// Generates a repeatable sequence of changes of every kind. `views` holds the change's number.
class ChangeSequence {
 public:
  const Workspace& next() {
    Steps& steps = workspace_.steps;
    const int turn = number_ % 9;
    if (number_ % 7 == 0) {
      Progress progress;
      Scan scan = makePhantom(kSize, progress);
      scan.labels.layers = {layerOf(noise(kSize, number_, {0, 5}))};
      workspace_.scan = std::make_shared<const Scan>(scan);
    }
    if (turn < 3) steps.push_back(strokeNumber(number_));
    if (turn == 3) steps[1].setOn(!steps[1].isOn());
    if (turn == 4) std::ranges::rotate(steps, steps.begin() + 1);
    if (turn == 5) steps[1] = parseStep(fmt::format("describe name=\"Rippe # {} µ\"", number_));
    if (turn == 6) std::ranges::rotate(steps, steps.end() - 1);
    if (turn == 7) steps.erase(steps.begin());
    if (turn == 8) workspace_.measurements = fmt::format("[\n{}]", number_);
    workspace_.views = std::to_string(number_++);
    return workspace_;
  }

  static Workspace after(int change) {
    ChangeSequence sequence;
    for (int skipped = 0; skipped < change; ++skipped) sequence.next();
    return sequence.next();
  }

 private:
  int number_ = 0;
  Workspace workspace_;
};

/// Recovers the folder's journal and returns the number of its last change, or -1 if there is none.
int restoredChange(const Path& folder) {
  const std::vector<AbandonedJournal> found = AbandonedJournal::findAll(folder);
  if (found.empty()) return -1;
  EXPECT_EQ(found.size(), 1);
  Progress progress;
  const Workspace workspace = found.front().restore({}, progress);
  const int change = std::stoi(workspace.views);
  const Workspace expected = ChangeSequence::after(change);
  EXPECT_EQ(workspace.steps, expected.steps);
  EXPECT_EQ(workspace.measurements, expected.measurements);
  EXPECT_TRUE(sameVoxels(onlyLayer(workspace.scan->labels.layers),
                         onlyLayer(expected.scan->labels.layers)));
  return change;
}

Path logIn(const Path& folder) { return fs::directory_iterator(folder)->path() / "changes"; }

/// Records changes until SIGKILL, `delay` after change number `first` began. The length of the file
/// `done` counts the changes that were recorded.
void recordUntilKilled(const Path& folder, int first, std::chrono::microseconds delay) {
  fs::create_directories(folder);
  std::ofstream done(folder / "done");
  Journal journal(folder);
  ChangeSequence sequence;
  for (int change = 0;; ++change) {
    const Workspace& workspace = sequence.next();
    if (change == first) {
      std::thread([delay] {
        std::this_thread::sleep_for(delay);
        kill(getpid(), SIGKILL);
      }).detach();
    }
    journal.record(workspace);
    done << '.' << std::flush;
  }
}

struct JournalTest : testing::Test {
  TemporaryFolder temporary;
  Path folder = temporary / "state/recovery";
  ChangeSequence sequence;
};

}  // namespace

TEST(JournalDeathTest, AKillLosesAtMostTheChangeInProgress) {
  // Each child runs this test from its start, and finds the folder in its environment.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  constexpr const char* kVariable = "VOXELSMITH_TEST_JOURNALS";
  constexpr int kKills = 60;
  std::optional<TemporaryFolder> own;
  if (std::getenv(kVariable) == nullptr) setenv(kVariable, (own.emplace() / "").c_str(), 1);
  const auto folderOf = [root = Path(std::getenv(kVariable))](int number) {
    return root / std::to_string(number);
  };
  for (int number = 0; number < kKills; ++number) {
    EXPECT_EXIT(recordUntilKilled(folderOf(number), number % 3 * 7,
                                  std::chrono::microseconds(number * number * 3)),
                testing::KilledBySignal(SIGKILL), "");
  }
  unsetenv(kVariable);
  for (int number = 0; number < kKills; ++number) {
    const auto done = static_cast<int>(fs::file_size(folderOf(number) / "done"));
    EXPECT_THAT(restoredChange(folderOf(number)), testing::AnyOf(done - 1, done)) << number;
  }
}

TEST_F(JournalTest, CutOffOrDamagedAtAnyByteItGivesTheChangesBefore) {
  std::vector<std::uintmax_t> ends;
  {
    Journal journal(folder);
    for (int change = 0; change < 7; ++change) {
      journal.record(sequence.next());
      ends.push_back(fs::file_size(logIn(folder)));
    }
  }
  const Path log = logIn(folder);
  const std::string whole = readTextFile(log);
  for (std::size_t length = whole.size(); length >= ends.front() && !HasFailure(); --length) {
    const auto expected = std::ranges::upper_bound(ends, length) - ends.begin() - 1;
    std::string text = whole.substr(0, length);
    std::ofstream(log, std::ios::binary) << text;
    EXPECT_EQ(restoredChange(folder), expected) << "cut off at " << length;
    std::ofstream(log, std::ios::binary) << text << '\0' << whole.substr(length).erase(0, 1);
    EXPECT_EQ(restoredChange(folder), expected) << "damaged at " << length;
  }
  for (std::size_t length = 0; length < ends.front(); ++length) {
    fs::create_directory(log.parent_path());
    std::ofstream(log, std::ios::binary) << whole.substr(0, length);
    EXPECT_EQ(restoredChange(folder), -1);
    EXPECT_TRUE(fs::is_empty(folder));
  }
}

TEST_F(JournalTest, AChangeTakesAsFewBytesInALongListAsInAShortOne) {
  Journal journal(folder);
  Workspace workspace = sequence.next();
  const auto bytesOfChanges = [&](std::size_t length) {
    while (workspace.steps.size() < length)
      workspace.steps.push_back(strokeNumber(static_cast<int>(workspace.steps.size())));
    journal.record(workspace);
    const std::uintmax_t before = fs::file_size(logIn(folder));
    workspace.steps.push_back(strokeNumber(0));
    journal.record(workspace);
    workspace.steps[2].setOn(!workspace.steps[2].isOn());
    journal.record(workspace);
    std::ranges::rotate(workspace.steps, workspace.steps.begin() + 1);
    journal.record(workspace);
    journal.record(workspace);
    return fs::file_size(logIn(folder)) - before;
  };
  const std::uintmax_t inAShortList = bytesOfChanges(5);
  EXPECT_LT(bytesOfChanges(5000), inAShortList + 20);  // positions in a long list have more digits
}

TEST_F(JournalTest, IsOfferedOnlyOnceAbandonedAndToOneAtATime) {
  EXPECT_TRUE(AbandonedJournal::findAll(folder).empty());
  const auto start = std::chrono::system_clock::now() - std::chrono::milliseconds(1);
  std::optional<Journal> crashing(std::in_place, folder);
  Journal running(folder);
  Workspace workspace = sequence.next();
  running.record(workspace);
  workspace.file = "/scans/head.vxs";
  crashing->record(workspace);
  EXPECT_TRUE(AbandonedJournal::findAll(folder).empty());

  crashing.reset();
  EXPECT_EQ(restoredChange(folder), 0);
  std::vector<AbandonedJournal> offered = AbandonedJournal::findAll(folder);
  ASSERT_EQ(offered.size(), 1);
  EXPECT_EQ(offered.front().file(), workspace.file);
  EXPECT_EQ(offered.front().steps(), workspace.steps);
  EXPECT_GE(offered.front().lastChange(), start);
  EXPECT_TRUE(AbandonedJournal::findAll(folder).empty());
  offered.front().discard();
  running.discard();
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(JournalTest, StartsAfreshAfterASave) {
  {
    Journal journal(folder);
    journal.record(sequence.next());
    journal.discard();
    journal.record(sequence.next());
  }
  EXPECT_EQ(restoredChange(folder), 1);
}

TEST_F(JournalTest, RewritesAChangeThatFailedOnAFullDisk) {
  {
    Journal journal(folder);
    journal.record(sequence.next());
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{fs::file_size(logIn(folder)) + 30, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    const std::string error = errorOf<FileError>([&] { journal.record(sequence.next()); });
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_THAT(error, testing::HasSubstr("cannot write"));
    journal.record(sequence.next());
  }
  EXPECT_EQ(restoredChange(folder), 2);
}

TEST_F(JournalTest, AsksForASourceThatHasMoved) {
  const Path source = temporary / "scan.raw";
  std::ofstream(source) << "abcdefgh";
  Progress progress;
  Workspace workspace{{source, {.raw = RawLayout{{2, 2, 1}}}}, nullptr, {strokeNumber(0)}};
  workspace.scan = std::make_shared<const Scan>(
      loadScan(*findVolumes(source, workspace.link.options, progress).front(), {}, progress));
  Journal(folder).record(workspace);
  fs::rename(source, temporary / "moved.raw");
  const AbandonedJournal found = AbandonedJournal::findAll(folder).at(0);
  EXPECT_EQ(found.source(), source);
  EXPECT_EQ(errorOf<SourceError>([&] { found.restore({}, progress); }),
            fmt::format("The unsaved work: its source, {}, is missing", source.string()));
  EXPECT_TRUE(
      sameVoxels(found.restore({{kScanName, {temporary / "moved.raw"}}}, progress).scan->voxels,
                 workspace.scan->voxels));
}

}  // namespace vxs::test
