#include "volume/io/files/staging.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace vxs {

namespace fs = std::filesystem;

Path resolvedTarget(const Path& path) {
  std::error_code error;
  const Path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw FileError(path, "cannot write", error.value());
  return target.has_filename() ? target : target.parent_path();
}

void requireUnprotected(const Path& path) {
  const auto check = [](const Path& entry) {
    using enum fs::perms;
    std::error_code absent;
    const fs::file_status status = fs::status(entry, absent);
    // Check the permission bits too, as the system would let root write regardless of them.
    if (!absent && ((status.permissions() & (owner_write | group_write | others_write)) == none ||
                    (faccessat(AT_FDCWD, entry.c_str(), W_OK, AT_EACCESS) != 0 && errno != EROFS)))
      throw FileError(entry,
                      "it is write-protected, and was kept; choose another name, or remove it");
  };
  check(path);
  std::error_code notAFolder;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path, notAFolder))
    check(entry.path());
}

StagedFile::StagedFile(const Path& destination, const Path& stagingFolder)
    : Staged(destination),
      temporary_(hiddenNameIn(stagingFolder)),
      file_(temporary_, destination) {}

StagedFile::~StagedFile() {
  unlink(temporary_.c_str());
  if (!backup_.empty()) unlink(backup_.c_str());
}

void StagedFile::close() {
  requireUnprotected(name());  // check again, as the job may have taken hours
  std::error_code ignored;
  const fs::file_status old = fs::status(target(), ignored);
  replaces_ = fs::exists(old);
  if (replaces_) fs::permissions(temporary_, old.permissions(), ignored);
  file_.close(replaces_);
}

void StagedFile::install() {
  if (replaces_) {
    backup_ = hiddenNameIn(target().parent_path());
    if (link(target().c_str(), backup_.c_str()) != 0) backup_.clear();  // FAT has no hard links
  }
  if (rename(temporary_.c_str(), target().c_str()) != 0)
    throw FileError(name(), "cannot write", errno);
  installed_ = true;
}

void StagedFile::rollBack() {
  if (!installed_) return;
  std::error_code ignored;
  if (!backup_.empty()) fs::rename(backup_, target(), ignored);
  if (!replaces_) fs::remove(target(), ignored);
}

StagedFolder::StagedFolder(const Path& destination, Filter isEarlierOutput)
    : Staged(destination),
      isEarlierOutput_(std::move(isEarlierOutput)),
      exists_(fs::exists(target())),
      replaces_(exists_ && !outputsIn(target()).empty()),
      temporary_(hiddenNameIn(exists_ ? target() : target().parent_path())) {
  requireReplaceable();
  makeFolder(temporary_);
}

void StagedFolder::requireReplaceable() const {
  for (const Path& file : exists_ ? outputsIn(target()) : std::vector<Path>())
    requireUnprotected(name() / file);
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

void StagedFolder::add(const Path& file, const std::function<void(ByteSink&)>& fill) const {
  NewFile contents(temporary_ / file, name() / file);
  fill(contents);
  contents.close(replaces_);
}

void StagedFolder::install() {
  if (!exists_) return move(temporary_, target());
  const Path replaced = temporary_ / "replaced";
  makeFolder(replaced);
  for (const Path& file : outputsIn(target())) move(target() / file, replaced / file);
  for (const Path& file : outputsIn(temporary_)) move(temporary_ / file, target() / file);
}

void StagedFolder::rollBack() {
  std::error_code ignored;
  for (; !moves_.empty(); moves_.pop_back())
    fs::rename(moves_.back().second, moves_.back().first, ignored);
}

std::vector<Path> StagedFolder::outputsIn(const Path& folder) const {
  std::error_code error;
  std::vector<Path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.is_directory() && isEarlierOutput_(entry.path()))
      files.push_back(entry.path().filename());
  }
  if (error) throw FileError(name(), "cannot write", error.value());
  return files;
}

void StagedFolder::makeFolder(const Path& path) const {
  if (mkdir(path.c_str(), 0777) != 0) throw FileError(name(), "cannot write", errno);
}

void StagedFolder::move(const Path& from, const Path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) throw FileError(name(), "cannot write", errno);
  moves_.emplace_back(from, to);
}

StagedTree::StagedTree(const Path& destination, Kind kind)
    : Staged(destination),
      kind_(kind),
      temporary_(hiddenNameIn(target().parent_path())),
      replaces_(replaces()) {
  if (mkdir(temporary_.c_str(), 0777) != 0) throw FileError(name(), "cannot write", errno);
}

StagedTree::~StagedTree() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

void StagedTree::add(const Path& file, std::span<const std::byte> contents) const {
  std::error_code error;
  fs::create_directories((temporary_ / file).parent_path(), error);
  if (error) throw FileError(name() / file, "cannot write", error.value());
  NewFile out(temporary_ / file, name() / file);
  out.write(contents);
  out.close(false);
}

void StagedTree::close() {
  replaces_ = replaces();  // check again, as the job may have taken hours
  if (!replaces_) return;
  std::error_code ignored;
  fs::permissions(temporary_, fs::status(target(), ignored).permissions() | fs::perms::owner_all,
                  ignored);
  // Sync first, so that a power cut cannot lose both trees. One syncfs beats an fsync per file.
  const int folder = open(temporary_.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = folder >= 0 && syncfs(folder) == 0 ? 0 : errno;
  if (folder >= 0) ::close(folder);
  if (cause != 0) throw FileError(name(), "cannot write", cause);
}

void StagedTree::install() {
  const int cause =
      replaces_ ? exchange() : (rename(temporary_.c_str(), target().c_str()) == 0 ? 0 : errno);
  if (cause != 0) throw FileError(name(), "cannot write", cause);
  installed_ = true;
}

void StagedTree::rollBack() {
  if (!installed_) return;
  std::error_code ignored;
  if (!replaces_) return fs::rename(target(), temporary_, ignored);
  if (exchange() != 0) temporary_.clear();  // keep the hidden folder: it holds the old output
}

bool StagedTree::replaces() const {
  std::error_code ignored;
  if (!fs::exists(target(), ignored)) return false;
  if (fs::is_directory(target(), ignored) &&
      (fs::is_empty(target(), ignored) || kind_.matches(target()))) {
    requireUnprotected(name());
    return true;
  }
  throw FileError(name(), fmt::format("it exists and is not {}; choose another name", kind_.name));
}

int StagedTree::exchange() const {
  if (renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target().c_str(), RENAME_EXCHANGE) == 0)
    return 0;
  // Network file systems lack an atomic exchange, so swap the folders with three renames.
  const Path aside = hiddenNameIn(target().parent_path());
  if (rename(target().c_str(), aside.c_str()) != 0) return errno;
  const int cause = rename(temporary_.c_str(), target().c_str()) == 0 ? 0 : errno;
  std::error_code ignored;
  fs::rename(aside, cause == 0 ? temporary_ : target(), ignored);
  return cause;
}

}  // namespace vxs
