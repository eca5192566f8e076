#pragma once

#include <deque>
#include <functional>

#include "volume/core/progress.hpp"
#include "volume/io/files/new_file.hpp"

struct zip;

// Zip archives whose entries are known by name.
namespace vxs {

using ZipHandle = std::unique_ptr<zip, void (*)(zip*)>;

/// Opens a zip archive for reading. Throws a `FileError` if it is damaged.
ZipHandle openArchive(const Path& path);

/// Reads zip entries, on one thread at a time. An absent or damaged entry throws a `FileError`.
class ArchiveReader {
 public:
  explicit ArchiveReader(Path path);

  const Path& path() const { return path_; }
  bool has(const std::string& name) const;
  std::uint64_t sizeOf(const std::string& name) const;
  /// Inflates an entry into `out`, which must have the entry's size.
  void read(const std::string& name, std::span<std::byte> out, Progress& progress) const;
  std::string text(const std::string& name) const;

 private:
  [[noreturn]] void fail(const std::string& name, std::string_view cause) const;

  Path path_;
  ZipHandle archive_;
};

/// Compresses entries on all cores as they are added, and holds them in memory.
class ArchiveWriter {
 public:
  void add(std::string name, const std::function<void(ByteSink&)>& fill);
  void addText(std::string name, std::string_view text);
  /// Writes the archive to `file`. Error messages call that file `name`.
  void writeTo(ByteSink& file, const Path& name) const;

 private:
  struct Entry {
    std::string name;
    std::string gzip;
    std::uint64_t size = 0;
  };

  std::deque<Entry> entries_;
};

}  // namespace vxs
