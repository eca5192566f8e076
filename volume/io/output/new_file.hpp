#pragma once

#include "volume/io/input_file.hpp"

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
  /// Errors call it `name`.
  NewFile(const Path& path, Path name);
  ~NewFile() override;

  void write(std::span<const std::byte> bytes) override;
  /// Reports the errors that a file system keeps for the end. A file that will replace another must
  /// be `durable`, or a power cut could lose both.
  void close(bool durable);

 private:
  void check(bool succeeded) const;

  Path name_;
  int descriptor_;
};

/// Waits until a file's contents or a folder's names would outlive a power cut, where the file
/// system can promise that.
void flushToDisk(const Path& path);

/// A fresh name in `folder` for something that is still being written.
Path hiddenNameIn(const Path& folder);
bool isHiddenName(const Path& path);

}  // namespace vxs
