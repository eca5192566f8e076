#pragma once

#include <vector>

#include "volume/io/files/input_file.hpp"

namespace vxs {

/// An append-only log file with one checksummed line per record. If the writer is killed at any
/// point, all earlier records can still be read.
class RecordLog {
 public:
  explicit RecordLog(Path path);
  RecordLog(const RecordLog&) = delete;
  RecordLog& operator=(const RecordLog&) = delete;
  ~RecordLog();

  /// Durably appends `record`, which must have no line break. After a `FileError`, the next record
  /// overwrites the partial one.
  void append(std::string_view record);

 private:
  Path path_;
  int descriptor_;
  std::uint64_t length_ = 0;
};

/// Reads a log's records, and stops before the first that is truncated or damaged.
std::vector<std::string> readRecords(const Path& path);

}  // namespace vxs
