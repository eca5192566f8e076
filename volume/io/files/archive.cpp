#include "volume/io/files/archive.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "volume/core/text.hpp"
#include "volume/io/files/gzip_output.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

constexpr std::size_t kCopyBufferBytes = std::size_t{1} << 22;

struct MemorySink final : ByteSink {
  void write(std::span<const std::byte> bytes) override {
    contents.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  std::string contents;
};

/// Hands libzip the deflate stream inside what `GzipOutput` wrote, which it then stores as it is.
class DeflatedSource {
 public:
  DeflatedSource(std::string_view gzip, std::uint64_t size)
      : stream_(gzip.substr(kHeaderBytes, gzip.size() - kHeaderBytes - kTrailerBytes)),
        size_(size) {
    std::memcpy(&checksum_, gzip.substr(gzip.size() - kTrailerBytes).data(), sizeof(checksum_));
  }

  static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& source = *static_cast<DeflatedSource*>(self);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT:
        source.describe(*static_cast<zip_stat_t*>(data));
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ: {
        const std::size_t count = source.stream_.copy(static_cast<char*>(data), length, source.at_);
        source.at_ += count;
        return static_cast<zip_int64_t>(count);
      }
      default:
        source.at_ = 0;
        return 0;
    }
  }

 private:
  static constexpr std::size_t kHeaderBytes = 10;
  static constexpr std::size_t kTrailerBytes = 8;

  void describe(zip_stat_t& status) const {
    zip_stat_init(&status);
    status.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
    status.size = size_;
    status.comp_size = stream_.size();
    status.comp_method = ZIP_CM_DEFLATE;
    status.crc = checksum_;
  }

  std::string_view stream_;
  std::uint64_t size_;
  std::uint32_t checksum_ = 0;
  std::size_t at_ = 0;
};

/// The entry count in the Zip64 end record, or 0. libzip would load every entry to report it.
std::uint64_t declaredEntryCount(const Path& path) {
  constexpr std::size_t kZip64Bytes = 56 + 20;  // the record and its locator
  constexpr std::size_t kLongestEnd = 22 + 65535;
  constexpr std::size_t kCountAt = 32;
  InputFile file(path);
  std::string tail(std::min<std::uint64_t>(file.size(), kZip64Bytes + kLongestEnd), '\0');
  file.read(file.size() - tail.size(), std::as_writable_bytes(std::span(tail)));
  const std::size_t end = tail.rfind("PK\x05\x06");
  std::uint64_t count = 0;
  if (end != std::string::npos && end >= kZip64Bytes &&
      tail.compare(end - kZip64Bytes, 4, "PK\x06\x06") == 0)
    std::memcpy(&count, &tail[end - kZip64Bytes + kCountAt], sizeof(count));
  return count;
}

}  // namespace

ZipHandle openArchive(const Path& path) {
  limits::requireFileCountWithinLimit(path, declaredEntryCount(path));
  int code = 0;
  ZipHandle archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw FileError(path, fmt::format("the zip archive is truncated or damaged ({})", cause));
}

ArchiveReader::ArchiveReader(Path path) : path_(std::move(path)), archive_(openArchive(path_)) {}

bool ArchiveReader::has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
}

std::uint64_t ArchiveReader::sizeOf(const std::string& name) const {
  zip_stat_t status;
  if (zip_stat(archive_.get(), name.c_str(), 0, &status) != 0) fail(name, "it is missing");
  limits::requirePlausibleSize(path_ / name, std::min(status.comp_size, InputFile(path_).size()),
                               true, status.size);
  return status.size;
}

void ArchiveReader::read(const std::string& name, std::span<std::byte> out,
                         Progress& progress) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> in(
      zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
  if (!in) fail(name, zip_strerror(archive_.get()));
  const auto readSome = [&](std::span<std::byte> part) {
    const zip_int64_t count =
        zip_fread(in.get(), part.data(), std::min(part.size(), kCopyBufferBytes));
    if (count < 0) fail(name, zip_file_strerror(in.get()));
    return static_cast<std::size_t>(count);
  };
  for (std::span<std::byte> rest = out; !rest.empty();) {
    const std::size_t count = readSome(rest);
    if (count == 0) fail(name, "it is too short");
    rest = rest.subspan(count);
    progress.advance(static_cast<double>(count) / static_cast<double>(out.size()));
  }
  // The checksum is tested only on reading past the end.
  if (std::byte beyond{}; readSome({&beyond, 1}) != 0) fail(name, "it is too long");
}

std::string ArchiveReader::text(const std::string& name) const {
  if (sizeOf(name) > limits::kTextBytes)
    fail(name, fmt::format("it is too long; the limit is {}", formatBytes(limits::kTextBytes)));
  std::string text(sizeOf(name), '\0');
  Progress ignoredProgress;
  read(name, std::as_writable_bytes(std::span(text)), ignoredProgress);
  return text;
}

void ArchiveReader::fail(const std::string& name, std::string_view cause) const {
  throw FileError(path_, fmt::format("the file is damaged: cannot read its {} ({})", name, cause));
}

void ArchiveWriter::add(std::string name, const std::function<void(ByteSink&)>& fill) {
  MemorySink memory;
  GzipOutput gzip(memory);
  fill(gzip);
  gzip.finish();
  entries_.push_back({std::move(name), std::move(memory.contents), gzip.length()});
}

void ArchiveWriter::addText(std::string name, std::string_view text) {
  add(std::move(name), [&](ByteSink& sink) { sink.writeText(text); });
}

void ArchiveWriter::writeTo(ByteSink& file, const Path& name) const {
  const auto check = [&](bool succeeded) {
    if (!succeeded) throw FileError(name, "cannot write: out of memory for the zip archive");
  };
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  check(memory != nullptr);
  std::deque<DeflatedSource> sources;
  ZipHandle archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  check(archive != nullptr);
  zip_source_keep(memory.get());  // closing the archive releases one reference to the buffer
  for (const Entry& entry : entries_) {
    zip_source_t* source = zip_source_function(archive.get(), DeflatedSource::serve,
                                               &sources.emplace_back(entry.gzip, entry.size));
    const bool added = zip_file_add(archive.get(), entry.name.c_str(), source, 0) >= 0;
    if (!added) zip_source_free(source);
    check(added);
  }
  check(zip_close(archive.get()) == 0);
  std::ignore = archive.release();

  check(zip_source_open(memory.get()) == 0);
  std::vector<std::byte> buffer(kCopyBufferBytes);
  while (const zip_int64_t count = zip_source_read(memory.get(), buffer.data(), buffer.size())) {
    check(count > 0);
    file.write(std::span(buffer).first(count));
  }
}

}  // namespace vxs
