#pragma once

#include "volume/io/input_file.hpp"

namespace vxs::app::batch {

/// A file that each run writes anew, such as `results.csv`. A checksum in the batch's own folder
/// tells it from a file of that name that the user has put there or has edited.
class OwnedTable {
 public:
  /// `state` is a folder on the same disk.
  OwnedTable(Path path, const Path& state);

  const Path& path() const { return path_; }
  /// Throws a `FileError` if it exists and may not be replaced.
  void requireReplaceable() const;
  /// Unless it may not be replaced.
  void remove() const;
  void write(std::string_view text) const;

 private:
  Path path_;
  Path checksums_;
};

}  // namespace vxs::app::batch
