#include "app/batch/out_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/batch/fingerprints.hpp"
#include "app/common/report.hpp"
#include "volume/io/files/staging.hpp"

namespace vxs::app::batch {
namespace {

namespace fs = std::filesystem;

/// This prefix satisfies `isHiddenName`, but differs from other commands' temporary files.
constexpr std::string_view kDraftPrefix = ".voxelsmith-batch-";

constexpr const char* kAnonymousMarker = "anonymous";

void check(const std::error_code& error, const Path& path, std::string_view attempt) {
  if (error) throw FileError(path, attempt, error.value());
}

std::vector<Path> entriesOf(const Path& folder) {
  std::error_code error;
  std::vector<Path> entries(fs::directory_iterator(folder, error), {});
  check(error, folder, "cannot list");
  std::ranges::sort(entries);
  return entries;
}

void makeFolder(const Path& path, const Path& name) {
  std::error_code error;
  fs::create_directories(path, error);
  check(error, name, "cannot write");
}

void removeAll(const Path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  check(error, path, "cannot remove");
}

void moveTo(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  check(error, to, "cannot write");
}

}  // namespace

OutFolder::Draft::Draft(const OutFolder& out, std::size_t row) : path_(out.draftPath(row)) {
  makeFolder(path_, out.path());
}

OutFolder::Draft::~Draft() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

OutFolder::~OutFolder() {
  if (lock_ >= 0) close(lock_);
}

Path OutFolder::draftPath(std::size_t row) const {
  return path_ / fmt::format("{}{}.part", kDraftPrefix, row + 1);
}

bool OutFolder::wasUsed() const {
  std::error_code ignored;
  return fs::is_directory(state(), ignored);
}

std::vector<Record> OutFolder::records() const {
  std::vector<Record> found;
  if (std::error_code ignored; !fs::is_directory(recordFolder(), ignored)) return found;
  for (const Path& file : entriesOf(recordFolder())) {
    if (file.extension() != ".json") continue;
    if (const auto record = decodeRecord(readTextFile(file));
        record && file.stem() == record->folder)
      found.push_back(*record);
  }
  return found;
}

// Unlike flock, an open file description lock is downgraded to shared atomically.
int OutFolder::lock(short kind) {
  if (lock_ < 0) lock_ = open((state() / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) throw FileError(path_, "cannot write", errno);
  struct flock whole {};
  whole.l_type = kind;
  return fcntl(lock_, F_OFD_SETLK, &whole) == 0 ? 0 : errno;
}

void OutFolder::requireSameAnonymity() const {
  if (!wasUsed()) return;
  const bool hasNames = std::ranges::count(entriesOf(state()), ".json", &Path::extension) > 0;
  if (isAnonymous() ? !hasNames : !fs::exists(state() / kAnonymousMarker)) return;
  throw UsageError(fmt::format(
      "--out {}: it holds {}; choose another folder", displayName(path_),
      isAnonymous() ? "results that name their inputs, so it cannot be made anonymous"
                    : "anonymous results, and without --anonymize this batch would add names"));
}

void OutFolder::claim() {
  requireSameAnonymity();
  if (isAnonymous() && !fs::exists(keyFolder_)) {
    makeFolder(keyFolder_, keyFolder_);
    std::error_code ignored;  // not every file system has permissions
    fs::permissions(keyFolder_, fs::perms::owner_all, ignored);
  }
  makeFolder(recordFolder(), isAnonymous() ? keyFolder_ : path_);
  makeFolder(state(), path_);
  const int refusal = lock(F_WRLCK);
  if (refusal == EAGAIN || refusal == EACCES)
    throw FileError(path_, "another batch is writing here; wait for it, or choose another --out");
  if (refusal != 0) {
    printNotice(fmt::format("{} is on a file system without locks. Run one batch at a time on it.",
                            displayName(path_)));
  }
  table().requireReplaceable();
  if (isAnonymous()) {
    key().requireReplaceable();
    makeFolder(state() / kAnonymousMarker, path_);
  }
  for (const Path& entry : entriesOf(path_)) {
    if (entry.filename().string().starts_with(kDraftPrefix)) removeAll(entry);
  }
  for (const Path& entry : entriesOf(state())) {
    if (isHiddenName(entry)) removeAll(entry);
  }
  lock(F_RDLCK);
}

void OutFolder::join() {
  if (lock_ < 0) lock(F_RDLCK);
}

// There is no fsync: a record that a power cut damages only makes its input run again.
void OutFolder::save(const Record& record) const {
  const Path name = recordFolder() / (record.folder + ".json");
  const Path temporary = hiddenNameIn(recordFolder());
  NewFile file(temporary, name);
  file.writeText(encode(record));
  file.close(false);
  moveTo(temporary, name);
}

bool OutFolder::holdsOutputsOf(const Record& record, const Progress& progress) const {
  return std::ranges::all_of(record.outputs, [&](const auto& output) {
    return outputFingerprint(path_ / record.folder / output.first, progress) ==
           output.second.fingerprint;
  });
}

void OutFolder::requireReplaceable(const Record& record, const std::string& name,
                                   const std::string& replacement) const {
  const Path output = path_ / record.folder / name;
  if (std::error_code ignored; !fs::exists(fs::symlink_status(output, ignored))) return;
  try {
    const std::string checksum = checksumOfOutput(output);
    const auto written = record.outputs.find(name);
    if (checksum != replacement && written == record.outputs.end())
      throw FileError(output,
                      "no batch wrote it, so it is kept; rename it, or choose another --out");
    if (checksum != replacement && checksum != written->second.checksum)
      throw FileError(output,
                      "it has changed since the batch wrote it, so it is kept; rename or remove it "
                      "to have it made again");
    requireUnprotected(output);
  } catch (const FileError& error) {
    throw FileInTheWay(error.file(), error.cause());
  }
}

void OutFolder::install(const Draft& draft, Record& record) const {
  const Path folder = path_ / record.folder;
  std::map<std::string, OutputFingerprints> fresh;
  for (const Path& entry : entriesOf(draft.path())) {
    const OutputFingerprints& fingerprints =
        fresh[entry.filename()] = {outputFingerprint(entry, Progress()), checksumOfOutput(entry)};
    requireReplaceable(record, entry.filename(), fingerprints.checksum);
  }
  table().remove();  // results.csv describes the old outputs
  removeOutputs(record);
  for (const auto& output : fresh) removeAll(folder / output.first);
  record.outputs = fresh;
  save(record);
  if (!fs::exists(folder)) return moveTo(draft.path(), folder);
  for (const auto& output : fresh) moveTo(draft.path() / output.first, folder / output.first);
}

void OutFolder::withdraw(Record& record) const {
  if (!record.outputs.empty()) {
    table().remove();
    removeOutputs(record);
    rmdir((path_ / record.folder).c_str());  // fails harmlessly if user files remain
  }
  save(record);
}

void OutFolder::removeOutputs(Record& record) const {
  std::erase_if(record.outputs, [&](const auto& output) {
    try {
      requireReplaceable(record, output.first);
    } catch (const FileInTheWay&) {
      return false;
    }
    removeAll(path_ / record.folder / output.first);
    return true;
  });
}

}  // namespace vxs::app::batch
