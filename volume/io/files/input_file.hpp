#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "volume/core/error.hpp"

namespace vxs {

using Path = std::filesystem::path;

/// A path as it is safe to show in a message.
std::string displayName(const Path& path);
/// Whether the file's name ends in a lower-case `suffix`, in any case.
bool hasSuffix(const Path& path, std::string_view suffix);
/// The file beside `path` with another `extension`, which is in upper case if only that exists.
Path sidecarPathOf(const Path& path, std::string_view extension);

/// An error that reads `path: cause`.
class FileError : public Error {
 public:
  FileError(const Path& path, std::string_view cause);
  /// Appends the system's message for an `errno` to the description of the `attempt`.
  FileError(const Path& path, std::string_view attempt, int errorNumber);

  const Path& file() const { return *file_; }
  /// The message without the path.
  std::string_view cause() const { return what() + causeStart_; }

 private:
  std::shared_ptr<const Path> file_;  ///< Shared, as copying an exception must not throw.
  std::size_t causeStart_;
};

/// Bytes that can be read from any offset. Reading in order is fastest.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  virtual const Path& path() const = 0;
  /// Fills all of `out`, or throws a `FileError`.
  virtual void read(std::uint64_t offset, std::span<std::byte> out) = 0;
  /// Throws a `FileError` if there cannot be `length` bytes. Call it before trusting a header.
  virtual void requireLength(std::uint64_t length) const = 0;
  /// Whether more than `length` bytes exist. For compressed data, ask just after reading that many.
  virtual bool isLongerThan(std::uint64_t length) = 0;
};

/// A regular file, open for reading.
class InputFile final : public ByteSource {
 public:
  explicit InputFile(Path path);
  ~InputFile() override;

  const Path& path() const override { return path_; }
  void read(std::uint64_t offset, std::span<std::byte> out) override;
  void requireLength(std::uint64_t length) const override;
  bool isLongerThan(std::uint64_t length) override { return size_ > length; }

  std::uint64_t size() const { return size_; }
  /// The first `length` bytes, or all if there are fewer.
  std::string head(std::size_t length);

 private:
  Path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// The inflated contents of the gzip or zlib data that starts at `offset` in a file.
std::unique_ptr<ByteSource> openCompressed(const Path& path, std::uint64_t offset = 0);

/// The contents of a file, inflated if it is compressed with gzip.
std::unique_ptr<ByteSource> openInflating(const Path& path);

/// Reads a whole text file. Throws if it is longer than `limits::kTextBytes`.
std::string readTextFile(const Path& path);

}  // namespace vxs
