#pragma once

#include "volume/io/files/input_file.hpp"

namespace vxs::app::batch {

/// A file that each run rewrites, such as `results.csv`. A stored checksum distinguishes it from a
/// file of that name that the user has created or edited, which is never overwritten.
class OwnedTable {
 public:
  /// `state` is the folder for the checksum, and must be on the same file system as `path`.
  OwnedTable(Path path, const Path& state);

  const Path& path() const { return path_; }
  /// Throws a `FileError` if the file exists and is protected, edited or not the batch's own.
  void requireReplaceable() const;
  /// Removes the file, unless `requireReplaceable` would throw.
  void remove() const;
  void write(std::string_view text) const;

 private:
  Path path_;
  Path checksums_;
};

}  // namespace vxs::app::batch
