#include "volume/streaming/spill.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "volume/core/text.hpp"
#include "volume/io/files/new_file.hpp"

namespace vxs {
namespace {

constexpr std::string_view kAdvice = "\nName another folder with --scratch.";

[[noreturn]] void fail(const Path& folder, std::string_view attempt) {
  throw Error(FileError(folder, attempt, errno).what() + std::string(kAdvice));
}

int openUnlinked(const Path& folder) {
  // Create and unlink the file, as cluster file systems lack O_TMPFILE.
  const Path path = hiddenNameIn(folder);
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) fail(folder, "cannot make a scratch file");
  unlink(path.c_str());
  return descriptor;
}

/// Repeats a partial read or write, `move`, until all of `bytes` are transferred.
template <typename Byte, typename Move>
void moveAll(std::uint64_t offset, std::span<Byte> bytes, const Move& move, const Path& folder,
             std::string_view attempt) {
  while (!bytes.empty()) {
    const ssize_t count = move(bytes, static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count == 0) errno = EIO;
    if (count <= 0) fail(folder, attempt);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

struct Run {
  Level level;
  std::uint16_t repeats;  ///< The run's length minus one.
};

/// Run-length encodes `levels`. Returns false if that would save no space.
bool findRuns(std::span<const Level> levels, std::vector<Run>& runs) {
  constexpr std::size_t kLongest = 1 << 16;
  constexpr std::size_t kStride = 16;
  runs.clear();
  for (std::size_t first = 0, end = 0; first < levels.size(); first = end) {
    const std::size_t limit = std::min(levels.size(), first + kLongest);
    for (end = first; end + kStride < limit &&
                      std::memcmp(&levels[end], &levels[end + 1], kStride * sizeof(Level)) == 0;)
      end += kStride;
    while (end + 1 < limit && levels[end + 1] == levels[first]) ++end;
    runs.push_back({levels[first], static_cast<std::uint16_t>(end++ - first)});
    if (runs.size() * sizeof(Run) >= levels.size_bytes()) return false;
  }
  return true;
}

class SliceFile {
 public:
  SliceFile(ScratchFolder& folder, const Layout& layout)
      : asRuns_(layout.role == Role::Labels),
        area_(voxelCount({layout.size.x, layout.size.y, 1})),
        file_(folder, asRuns_ ? 0 : voxelCount(layout.size) * bytesOf(layout.type)) {}

  void append(std::span<const std::byte> voxels) {
    if (!asRuns_) return void(file_.put(voxels));
    std::vector<Run> runs;
    for (auto labels = spanOf<Level>(voxels); !labels.empty(); labels = labels.subspan(area_)) {
      const std::span slice = labels.first(area_);
      slices_.push_back(findRuns(slice, runs) ? file_.put(runs) : file_.put(slice));
    }
  }

  void read(Slices slices, std::span<std::byte> voxels) const {
    if (!asRuns_) return file_.read(voxels.size() / slices.count * slices.first, voxels);
    std::span out = spanOf<Level>(voxels);
    for (int z = slices.first; z < slices.end(); ++z, out = out.subspan(area_)) {
      const SpillFile::Extent& extent = slices_.at(z);
      if (extent.bytes == area_ * sizeof(Level)) {
        file_.read(extent.offset, std::as_writable_bytes(out.first(area_)));
        continue;
      }
      for (Level* next = out.data(); const Run& run : file_.get<Run>(extent))
        next = std::fill_n(next, run.repeats + 1, run.level);
    }
  }

 private:
  bool asRuns_;
  std::size_t area_;
  SpillFile file_;
  std::vector<SpillFile::Extent> slices_;
};

}  // namespace

ScratchFolder::ScratchFolder(const Path& path) : path_(path) {
  const char* temporary = std::getenv("TMPDIR");
  if (path.empty()) path_ = temporary != nullptr && *temporary != '\0' ? temporary : "/var/tmp";
}

void ScratchFolder::check(std::uint64_t bytes) const {
  close(openUnlinked(path_));
  std::error_code unknown;
  if (const std::uint64_t freeBytes = std::filesystem::space(path_, unknown).available;
      freeBytes < bytes) {
    throw FileError(path_, fmt::format("the work needs {} of scratch space, and {} is free{}",
                                       formatBytes(bytes), formatBytes(freeBytes), kAdvice));
  }
}

SpillFile::SpillFile(ScratchFolder& folder, std::uint64_t expectedBytes)
    : folder_(folder), expected_(expectedBytes) {
  if (expected_ > 0) folder_.peak_ = std::max(folder_.peak_, folder_.expected_ += expected_);
}

SpillFile::~SpillFile() {
  if (expected_ > 0) folder_.expected_ -= expected_;
  if (descriptor_ >= 0) close(descriptor_);
}

void SpillFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (descriptor_ < 0 && !bytes.empty()) descriptor_ = openUnlinked(folder_.path());
  const auto some = [&](auto rest, off_t at) {
    return pwrite(descriptor_, rest.data(), rest.size(), at);
  };
  moveAll(offset, bytes, some, folder_.path(), "cannot write a scratch file");
  length_ = std::max(length_, offset + bytes.size());
}

void SpillFile::read(std::uint64_t offset, std::span<std::byte> out) const {
  const auto some = [&](auto rest, off_t at) {
    return pread(descriptor_, rest.data(), rest.size(), at);
  };
  moveAll(offset, out, some, folder_.path(), "cannot read a scratch file");
}

SpilledVolume spillVolume(ScratchFolder& folder, const Layout& layout) {
  const auto file = std::make_shared<SliceFile>(folder, layout);
  return {[file](std::span<const std::byte> voxels) { file->append(voxels); },
          [file](Slices slices, std::span<std::byte> out) { file->read(slices, out); }};
}

}  // namespace vxs
