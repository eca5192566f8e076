#include "volume/io/files/new_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <utility>

namespace vxs {
namespace {

constexpr std::string_view kHiddenPrefix = ".voxelsmith-";

}  // namespace

NewFile::NewFile(const Path& path, Path name)
    : name_(std::move(name)),
      descriptor_(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

NewFile::~NewFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void NewFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    check(count >= 0);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

std::uint64_t NewFile::size() const {
  const off_t end = lseek(descriptor_, 0, SEEK_CUR);
  check(end >= 0);
  return static_cast<std::uint64_t>(end);
}

void NewFile::rewriteStart(std::string_view bytes) {
  check(lseek(descriptor_, 0, SEEK_SET) == 0);
  writeText(bytes);
  check(lseek(descriptor_, 0, SEEK_END) >= 0);
}

void NewFile::close(bool durable) {
  if (durable) check(fdatasync(descriptor_) == 0);
  check(::close(std::exchange(descriptor_, -1)) == 0);
}

void NewFile::check(bool succeeded) const {
  if (!succeeded) throw FileError(name_, "cannot write", errno);
}

void flushToDisk(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;  // a folder may be writable and not readable
  const int cause = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (cause != 0 && cause != EINVAL) throw FileError(path, "cannot write", cause);
}

Path hiddenNameIn(const Path& folder) {
  return folder / fmt::format("{}{:08x}.part", kHiddenPrefix, std::random_device()());
}

bool isHiddenName(const Path& path) { return path.filename().string().starts_with(kHiddenPrefix); }

}  // namespace vxs
