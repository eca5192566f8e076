#pragma once

#include "volume/io/files/input_file.hpp"

namespace vxs {

class ByteSink {
 public:
  ByteSink() = default;
  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;
  virtual ~ByteSink() = default;

  virtual void write(std::span<const std::byte> bytes) = 0;
  void writeText(std::string_view text) { write(std::as_bytes(std::span(text))); }
};

/// A file that did not exist, open for writing.
class NewFile final : public ByteSink {
 public:
  /// Creates the file at `path`. Error messages call it `name`.
  NewFile(const Path& path, Path name);
  ~NewFile() override;

  void write(std::span<const std::byte> bytes) override;
  /// The number of bytes that have been written.
  std::uint64_t size() const;
  /// Replaces the file's first bytes, for a header that depends on what follows it.
  void rewriteStart(std::string_view bytes);

  /// Closes the file, and reports deferred write errors. `durable` syncs it to disk first, which a
  /// file that will replace another needs, or a power cut could lose both.
  void close(bool durable);

 private:
  void check(bool succeeded) const;

  Path name_;
  int descriptor_;
};

/// Calls fsync on a file or folder, so that it survives a power cut where that is supported.
void flushToDisk(const Path& path);

/// A fresh name in `folder` for something that is still being written.
Path hiddenNameIn(const Path& folder);
bool isHiddenName(const Path& path);

}  // namespace vxs
