#pragma once

#include <vector>

#include "volume/io/input_file.hpp"

namespace vxs {

/// A new file of records, each a line of text behind its checksum. Whenever its writer is stopped,
/// it reads as the records that were appended before.
class RecordLog {
 public:
  explicit RecordLog(Path path);
  RecordLog(const RecordLog&) = delete;
  RecordLog& operator=(const RecordLog&) = delete;
  ~RecordLog();

  /// `record` has no line break, and is on the disk when this returns. After a `FileError`, the
  /// next record takes its place.
  void append(std::string_view record);

 private:
  Path path_;
  int descriptor_;
  std::uint64_t length_ = 0;
};

/// Those before the first that is cut off or damaged.
std::vector<std::string> readRecords(const Path& path);

}  // namespace vxs
