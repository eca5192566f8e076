#include "volume/io/files/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "volume/core/text.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {

std::string displayName(const Path& path) { return printable(path.string()); }

bool hasSuffix(const Path& path, std::string_view suffix) {
  return lowerCase(path.filename().string()).ends_with(suffix);
}

Path sidecarPathOf(const Path& path, std::string_view extension) {
  std::string upper(extension);
  for (char& letter : upper)
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  const Path upperCasePath = Path(path).replace_extension(upper);
  std::error_code ignored;
  return std::filesystem::exists(upperCasePath, ignored) ? upperCasePath
                                                         : Path(path).replace_extension(extension);
}

FileError::FileError(const Path& path, std::string_view cause)
    : Error(fmt::format("{}: {}", displayName(path), cause)),
      file_(std::make_shared<const Path>(path)),
      causeStart_(displayName(path).size() + 2) {}

FileError::FileError(const Path& path, std::string_view attempt, int errorNumber)
    : FileError(path,
                fmt::format("{}: {}", attempt, std::generic_category().message(errorNumber))) {}

// O_NONBLOCK keeps a named pipe from holding up the check below.
InputFile::InputFile(Path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw FileError(path_, "cannot open", errno);
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    throw FileError(path_, "not a regular file");
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::read(std::uint64_t offset, std::span<std::byte> out) {
  requireLength(offset + out.size());
  while (!out.empty()) {
    const ssize_t count = pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw FileError(path_, "cannot read", errno);
    if (count == 0) throw FileError(path_, "the file was truncated while it was being read");
    offset += static_cast<std::uint64_t>(count);
    out = out.subspan(static_cast<std::size_t>(count));
  }
}

void InputFile::requireLength(std::uint64_t length) const {
  if (size_ < length) {
    throw FileError(
        path_, fmt::format("the file is truncated: it has {} bytes, and needs {}", size_, length));
  }
}

std::string InputFile::head(std::size_t length) {
  std::string text(std::min<std::uint64_t>(length, size_), '\0');
  read(0, std::as_writable_bytes(std::span(text)));
  return text;
}

std::string readTextFile(const Path& path) {
  InputFile file(path);
  if (file.size() > limits::kTextBytes) {
    throw FileError(path, fmt::format("too long for a text file; the limit is {}",
                                      formatBytes(limits::kTextBytes)));
  }
  return file.head(limits::kTextBytes);
}

}  // namespace vxs
