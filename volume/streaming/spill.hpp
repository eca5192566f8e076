#pragma once

#include <vector>

#include "volume/compute/engine.hpp"
#include "volume/io/files/input_file.hpp"
#include "volume/model/slices.hpp"

// Scratch files for data that does not fit in memory. They are unlinked, so a kill leaves nothing.
namespace vxs {

/// The folder for scratch files, with an account of the disk space that they are expected to take.
class ScratchFolder {
 public:
  /// An empty path stands for TMPDIR or else /var/tmp, which unlike /tmp is seldom in memory.
  explicit ScratchFolder(const Path& path = {});

  const Path& path() const { return path_; }
  /// Returns the peak expected size of the spilled volumes. Labels are not counted, as they are
  /// run-length encoded and usually tiny.
  std::uint64_t peakBytes() const { return peak_; }
  /// Throws a `FileError` unless the folder is writable and has `bytes` free.
  void check(std::uint64_t bytes) const;

 private:
  friend class SpillFile;

  Path path_;
  std::uint64_t expected_ = 0;
  std::uint64_t peak_ = 0;
};

/// A scratch file. It is created at the first write, so a dry run does not touch the disk.
class SpillFile {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::size_t bytes = 0;
  };

  explicit SpillFile(ScratchFolder& folder, std::uint64_t expectedBytes = 0);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> out) const;

  /// Appends a range of plain records.
  template <typename Range>
  Extent put(const Range& records) {
    const std::span bytes = std::as_bytes(std::span(records));
    const Extent extent{length_, bytes.size()};
    write(extent.offset, bytes);
    return extent;
  }
  template <typename Record>
  std::vector<Record> get(Extent extent) const {
    std::vector<Record> records(extent.bytes / sizeof(Record));
    read(extent.offset, std::as_writable_bytes(std::span(records)));
    return records;
  }

 private:
  ScratchFolder& folder_;
  std::uint64_t expected_;
  std::uint64_t length_ = 0;
  int descriptor_ = -1;
};

/// A volume on disk, written once in order and then read. The sink and source share the file.
struct SpilledVolume {
  SliceSink sink;
  SliceSource source;
};
/// For intensities, the type in `layout` only sets the disk space to expect.
SpilledVolume spillVolume(ScratchFolder& folder, const Layout& layout);

}  // namespace vxs
