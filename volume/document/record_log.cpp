#include "volume/document/record_log.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <libdeflate.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

namespace vxs {
namespace {

constexpr std::size_t kPrefixLength = 9;

std::string lineOf(std::string_view record) {
  return fmt::format("{:08x} {}\n", libdeflate_crc32(0, record.data(), record.size()), record);
}

}  // namespace

RecordLog::RecordLog(Path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
  if (descriptor_ < 0) throw FileError(path_, "cannot write", errno);
}

RecordLog::~RecordLog() { close(descriptor_); }

void RecordLog::append(std::string_view record) {
  const auto fail = [&] {
    const int cause = errno;
    std::ignore = ftruncate(descriptor_, static_cast<off_t>(length_));
    throw FileError(path_, "cannot write", cause);
  };
  const std::string line = lineOf(record);
  for (std::size_t done = 0; done < line.size();) {
    const ssize_t count =
        pwrite(descriptor_, &line[done], line.size() - done, static_cast<off_t>(length_ + done));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail();
    done += static_cast<std::size_t>(count);
  }
  if (fdatasync(descriptor_) != 0) fail();
  length_ += line.size();
}

std::vector<std::string> readRecords(const Path& path) {
  InputFile file(path);
  const std::string text = file.head(file.size());
  std::vector<std::string> records;
  for (std::string_view rest = text;;) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos || end < kPrefixLength) return records;
    const std::string_view record = rest.substr(kPrefixLength, end - kPrefixLength);
    if (!rest.starts_with(lineOf(record))) return records;
    records.emplace_back(record);
    rest.remove_prefix(end + 1);
  }
}

}  // namespace vxs
