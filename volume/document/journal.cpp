// A journal is a folder that its owner locks. It holds a log with one record per change, and the
// "base": a workspace without steps, from which the scan can be reloaded.

#include "volume/document/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "volume/document/json_records.hpp"
#include "volume/document/list_change.hpp"
#include "volume/document/migration.hpp"
#include "volume/document/record_log.hpp"
#include "volume/io/files/limits.hpp"
#include "volume/ops/recipe.hpp"

namespace vxs {
namespace {

namespace fs = std::filesystem;
using records::Json;

constexpr std::string_view kFolderPrefix = "journal-";
constexpr const char* kLogName = "changes";

enum class IfTaken { Wait, GiveUp };

/// Locks a folder until the last copy of the result, or the process, ends. Null on failure.
std::shared_ptr<void> lockFolder(const Path& folder, IfTaken ifTaken) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  std::shared_ptr<void> lock(new int(descriptor), [](const int* held) {
    close(*held);
    delete held;
  });
  while (flock(descriptor, LOCK_EX | (ifTaken == IfTaken::Wait ? 0 : LOCK_NB)) != 0) {
    if (errno != EINTR) return nullptr;
  }
  return lock;
}

/// Removes the log first, so that a half-deleted journal is never offered for recovery.
void removeJournal(const Path& folder) {
  std::error_code ignored;
  fs::remove(folder / kLogName, ignored);
  fs::remove_all(folder, ignored);
}

Path baseIn(const Path& folder, int number) { return folder / fmt::format("base-{}.vxs", number); }

Path storedPath(const Path& path) { return path.empty() ? path : fs::absolute(path); }

/// Returns the differences between two workspaces as JSON, ignoring the scan.
Json changeOf(const Workspace& from, const Workspace& to) {
  Json change = Json::object();
  for (const auto& [at, removed, added] : changeBetween(from.steps, to.steps))
    change["steps"].push_back({{"at", at}, {"remove", removed}, {"add", formatRecipe(added)}});
  if (from.measurements != to.measurements) change["measurements"] = to.measurements;
  if (from.views != to.views) change["views"] = to.views;
  if (from.holdsSource != to.holdsSource) change["holdsSource"] = to.holdsSource;
  if (from.file != to.file) change["file"] = storedPath(to.file);
  if (from.link.path != to.link.path) change["source"] = storedPath(to.link.path);
  return change;
}

/// Clamps a record's time instead of rejecting it, as a wrong clock must not lose changes.
std::chrono::system_clock::time_point timeOf(const Json& change) {
  using Clock = std::chrono::system_clock;
  using std::chrono::milliseconds;
  constexpr auto kLatest = std::chrono::floor<milliseconds>(Clock::duration::max());
  return Clock::time_point(
      std::clamp(milliseconds(change.at("time").get<std::int64_t>()), milliseconds(0), kLatest));
}

void replay(const Json& change, Workspace& workspace) {
  for (const Json& splice : change.value("steps", Json::array())) {
    Steps added = parseRecipe(splice.at("add").get<std::string>(), "the journal");
    for (Step& step : added) step.place.clear();
    applyChange({{splice.at("at"), splice.at("remove"), added}}, workspace.steps);
  }
  if (change.contains("measurements")) workspace.measurements = change.at("measurements");
  if (change.contains("views")) workspace.views = change.at("views");
  workspace.holdsSource = change.value("holdsSource", workspace.holdsSource);
  if (change.contains("file")) workspace.file = change.at("file").get<Path>();
  if (change.contains("source")) workspace.link.path = change.at("source").get<Path>();
}

}  // namespace

Path defaultJournalFolder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return Path(value != nullptr ? value : "");
  };
  const Path state = variable("XDG_STATE_HOME");
  return (state.is_absolute() ? state : variable("HOME") / ".local/state") / "voxelsmith/recovery";
}

struct Journal::Open {
  explicit Open(const Path& parent) {
    std::error_code ignored;  // mkdtemp below reports the failure
    fs::create_directories(parent, ignored);
    // The parent's lock stops `findAll` from deleting the new folder before it is locked.
    const auto searchLock = lockFolder(parent, IfTaken::Wait);
    std::string name = fs::absolute(parent) / fmt::format("{}XXXXXX", kFolderPrefix);
    if (mkdtemp(name.data()) == nullptr)
      throw FileError(parent, "cannot keep a journal of unsaved work here", errno);
    folder = name;
    lock = lockFolder(folder, IfTaken::GiveUp);
    log = std::make_unique<RecordLog>(folder / kLogName);
    flushToDisk(parent);
  }

  Path folder;
  std::shared_ptr<void> lock;
  std::unique_ptr<RecordLog> log;
  int baseNumber = 0;
  Workspace recorded;  ///< The last recorded state, without the scan so as not to keep it alive.
  std::weak_ptr<const Scan> scan;
};

Journal::Journal(Path folder) : folder_(std::move(folder)) {}

Journal::~Journal() = default;

void Journal::record(const Workspace& workspace) {
  if (!open_) open_ = std::make_unique<Open>(folder_);
  Open& journal = *open_;
  Json change = changeOf(journal.recorded, workspace);
  const bool isAnotherScan = journal.scan.lock() != workspace.scan;
  if (isAnotherScan) {
    Progress unwatched;
    saveWorkspace(
        baseIn(journal.folder, journal.baseNumber + 1),
        {.link = workspace.link, .scan = workspace.scan, .holdsSource = workspace.holdsSource},
        unwatched);
    change["base"] = journal.baseNumber + 1;
  }
  if (change.empty()) return;
  change["time"] = std::chrono::duration_cast<std::chrono::milliseconds>(
                       std::chrono::system_clock::now().time_since_epoch())
                       .count();
  journal.log->append(toText(change));
  journal.recorded = workspace;
  journal.scan = std::exchange(journal.recorded.scan, nullptr);
  if (std::error_code ignored; isAnotherScan)
    fs::remove(baseIn(journal.folder, journal.baseNumber++), ignored);
}

void Journal::discard() {
  if (open_) removeJournal(open_->folder);
  open_.reset();
}

std::vector<AbandonedJournal> AbandonedJournal::findAll(const Path& folder) {
  std::vector<AbandonedJournal> found;
  const auto searchLock = lockFolder(folder, IfTaken::Wait);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const Path& journal = entry.path();
    if (!journal.filename().string().starts_with(kFolderPrefix)) continue;
    const auto lock = lockFolder(journal, IfTaken::GiveUp);
    if (!lock) continue;
    try {
      const Path log = journal / kLogName;
      const auto changes = fs::exists(log) ? readRecords(log) : std::vector<std::string>{};
      if (changes.empty()) {
        removeJournal(journal);
      } else {
        found.push_back({journal, lock, changes});
      }
    } catch (const std::exception&) {
      continue;  // skip an unreadable journal; it may be from a later release, which can recover it
    }
  }
  std::ranges::sort(found, std::greater{}, &AbandonedJournal::lastChange);
  return found;
}

AbandonedJournal::AbandonedJournal(Path folder, std::shared_ptr<void> lock,
                                   const std::vector<std::string>& changes)
    : folder_(std::move(folder)), lock_(std::move(lock)) {
  for (const std::string& text : changes) {
    const Json change = Json::parse(limits::depthLimitedJson(text));
    replay(change, workspace_);
    if (change.contains("base")) base_ = baseIn(folder_, change.at("base"));
    lastChange_ = timeOf(change);
  }
}

Workspace AbandonedJournal::restore(const SourceSearch& search, Progress& progress) const {
  try {
    const WorkspaceFile file(base_);
    const Workspace base = file.load(search, progress);
    Workspace workspace = workspace_;
    workspace.link = base.link;
    workspace.scan = base.scan;
    if (file.version() < kFormatOfStrictReading) migrateSteps(workspace);
    return workspace;
  } catch (const SourceError& error) {
    // Strip the base workspace's file name from the message, as it means nothing to the user.
    const std::string_view cause = error.what();
    throw SourceError("The unsaved work", error.kind(), error.source(),
                      cause.substr(displayName(base_).size() + 2), error.image());
  }
}

void AbandonedJournal::discard() { removeJournal(folder_); }

}  // namespace vxs
