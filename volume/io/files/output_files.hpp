#pragma once

#include <vector>

#include "volume/io/files/staging.hpp"

namespace vxs {

/// The outputs of one command, which appear all together or not at all. Each is written under a
/// hidden name beside its destination, and renamed by `commit`. Without a commit, nothing is left
/// and old files stay whole.
class OutputFiles {
 public:
  /// Takes the command's input files, which no output may replace.
  explicit OutputFiles(std::vector<Path> inputs = {}) : inputs_(std::move(inputs)) {}

  // The `create` functions throw if `destination` cannot be written, would harm an input, or is
  // already an output. Call them before long work, so that a wrong path is found early.

  NewFile& create(const Path& destination);
  const StagedFolder& createFolder(const Path& destination, StagedFolder::Filter isEarlierOutput);
  /// Stages a folder tree. A second request for the same destination shares the first one's tree.
  const StagedTree& createTree(const Path& destination, StagedTree::Kind kind);

  void commit();

 private:
  template <typename Output, typename... Arguments>
  Output& stage(Arguments&&... arguments) {
    staged_.push_back(std::make_unique<Output>(std::forward<Arguments>(arguments)...));
    return static_cast<Output&>(*staged_.back());
  }
  void rejectDuplicate(const Path& destination) const;

  std::vector<Path> inputs_;
  std::vector<std::unique_ptr<Staged>> staged_;
};

}  // namespace vxs
