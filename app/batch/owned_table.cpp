#include "app/batch/owned_table.hpp"

#include "volume/core/text.hpp"
#include "volume/io/files/file_fingerprint.hpp"
#include "volume/io/files/staging.hpp"

namespace vxs::app::batch {
namespace {

namespace fs = std::filesystem;

void replace(const Path& path, const Path& waitingRoom, std::string_view text) {
  StagedFile file(path, waitingRoom);
  file.contents().writeText(text);
  file.close();
  file.install();
}

std::string checksumOf(const Path& table) {
  InputFile file(table);
  return digestOf(file.head(file.size()));
}

}  // namespace

OwnedTable::OwnedTable(Path path, const Path& state)
    : path_(std::move(path)), checksums_(state / (path_.filename().string() + ".checksums")) {}

void OwnedTable::requireReplaceable() const {
  if (std::error_code ignored; !fs::exists(path_, ignored)) return;
  if (!fs::is_regular_file(path_)) throw FileError(path_, "cannot write: not a regular file");
  const bool isKnown = fs::exists(checksums_);
  if (!isKnown || !isAmong(checksumOf(path_), readTextFile(checksums_))) {
    throw FileError(path_, std::string(isKnown ? "it was edited since the batch wrote it"
                                               : "this batch did not write it") +
                               ", so it is kept; rename it, or choose another folder");
  }
  requireUnprotected(path_);
}

void OwnedTable::remove() const {
  try {
    requireReplaceable();
  } catch (const FileError&) {
    return;  // another rank has just removed the file, or `write` will report the error
  }
  std::error_code error;
  fs::remove(path_, error);
  if (error) throw FileError(path_, "cannot remove", error.value());
}

// The old table's checksum is kept too, in case the run is killed between the two writes.
void OwnedTable::write(std::string_view text) const {
  requireReplaceable();
  const Path state = checksums_.parent_path();
  std::string known = digestOf(text);
  if (fs::exists(path_) && checksumOf(path_) != known) known.append(",").append(checksumOf(path_));
  replace(checksums_, state, known);
  replace(path_, state, text);
}

}  // namespace vxs::app::batch
