#include "volume/io/common/folder.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "volume/io/files/limits.hpp"
#include "volume/io/files/new_file.hpp"

namespace vxs {
namespace {

namespace fs = std::filesystem;

/// Recognises hidden and system folders, which are often unreadable and then skipped silently.
bool belongsToTheSystem(const Path& folder) {
  const std::string name = folder.filename();
  return name.starts_with('.') || name.starts_with('$') || name == "lost+found" ||
         name == "System Volume Information";
}

class Lister {
 public:
  Lister(const Path& root, Depth depth, const Progress& progress)
      : root_(root), depth_(depth), progress_(progress) {}

  FolderListing run() {
    std::error_code ignored;
    for (Path above = fs::canonical(root_, ignored); seen_.insert(above).second;)
      above = above.parent_path();
    if (const int cause = list(root_)) throw FileError(root_, "cannot list", cause);

    FolderListing listing;
    while (!waiting_.empty()) {
      const Path folder = std::move(waiting_.front());
      waiting_.pop_front();
      const Path real = fs::canonical(folder, ignored);
      if (!real.empty() && !seen_.insert(real).second) continue;
      if (const int cause = list(folder); cause != 0 && !belongsToTheSystem(folder))
        listing.unreadableFolders.emplace_back(folder, "cannot list", cause);
    }
    listing.files.assign(names_.begin(), names_.end());
    std::ranges::sort(listing.files);
    return listing;
  }

 private:
  /// Lists one folder, and queues its subfolders. Returns 0 or an `errno`.
  int list(const Path& folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      if (!isHiddenName(entry->path())) take(*entry);
      limits::requireFileCountWithinLimit(root_,
                                          depth_ == Depth::WithZarrChunks ? 0 : names_.size());
      progress_.throwIfCancelled();
    }
    return error.value();
  }

  void take(const fs::directory_entry& entry) {
    std::error_code broken;
    if (entry.is_regular_file(broken) || broken || !entry.exists(broken))
      return names_.push_back(entry.path());
    if (depth_ == Depth::FolderAlone || !entry.is_directory(broken)) return;
    const auto marker = depth_ == Depth::WithSubfolders ? zarrMarkerIn(entry.path()) : std::nullopt;
    if (marker) return names_.push_back(*marker);
    // Links go last, so that a folder is listed under its own name if it has one.
    entry.is_symlink(broken) ? waiting_.push_back(entry.path()) : waiting_.push_front(entry.path());
  }

  const Path& root_;
  Depth depth_;
  const Progress& progress_;
  std::vector<std::string> names_;  // kept as strings, as a path takes several times the memory
  std::deque<Path> waiting_;
  std::set<Path> seen_;
};

}  // namespace

FolderListing listFolder(const Path& folder, Depth depth, const Progress& progress) {
  return Lister(folder, depth, progress).run();
}

void addUnreadableFolders(const FolderListing& listing, VolumeReaders& volumes) {
  const std::vector<FileError>& faults = listing.unreadableFolders;
  if (faults.empty()) return;
  for (const auto& volume : volumes)
    volume->addNotice(skippedNotice("Subfolders", faults.size(), faults.front().what()));
  for (const FileError& fault : faults) volumes.push_back(makeUnreadable(fault));
}

std::optional<Path> zarrMarkerIn(const Path& folder) {
  for (const char* name : kZarrMarkers) {
    if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

}  // namespace vxs
