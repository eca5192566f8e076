#pragma once

#include <chrono>

#include "volume/document/workspace.hpp"

// Crash recovery: logs each unsaved change to disk, so that it survives a kill or a power cut.
namespace vxs {

/// `$XDG_STATE_HOME/voxelsmith/recovery`, which by default is in `~/.local/state`.
Path defaultJournalFolder();

/// One window's journal, for use by one thread. Other windows cannot recover it while it lives.
/// Only `discard` removes it, so it stays on disk after any exit that the user did not confirm.
class Journal {
 public:
  /// Nothing is written to disk until the first call of `record`.
  explicit Journal(Path folder = defaultJournalFolder());
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// Durably appends the differences from the last call; call it after each change. For a new scan
  /// it saves the source reference and imported labels, and the voxels if the workspace embeds
  /// them. If it throws an `Error`, the next call also writes the missed change.
  void record(const Workspace& workspace);
  /// Deletes the journal once the changes are saved or abandoned. A later `record` starts anew.
  void discard();

 private:
  struct Open;

  Path folder_;
  std::unique_ptr<Open> open_;
};

/// The unsaved workspace of a window that has gone. No other window can recover it while this
/// object lives, and it stays on disk until `discard`.
class AbandonedJournal {
 public:
  /// Returns the recoverable journals, newest first, and deletes empty ones.
  static std::vector<AbandonedJournal> findAll(const Path& folder = defaultJournalFolder());

  /// Returns the path of the scan that was open, which is empty for the built-in sample.
  const Path& source() const { return workspace_.link.path; }
  /// Returns the workspace file that was last saved, or an empty path.
  const Path& file() const { return workspace_.file; }
  const Steps& steps() const { return workspace_.steps; }
  std::chrono::system_clock::time_point lastChange() const { return lastChange_; }

  /// Throws a `SourceError` if the source is missing or has changed. Record the result in the
  /// window's own journal before discarding this one.
  Workspace restore(const SourceSearch& search, Progress& progress) const;
  void discard();

 private:
  AbandonedJournal(Path folder, std::shared_ptr<void> lock,
                   const std::vector<std::string>& changes);

  Path folder_;
  std::shared_ptr<void> lock_;
  Path base_;
  Workspace workspace_;  ///< The replayed workspace, whose scan is not loaded.
  std::chrono::system_clock::time_point lastChange_;
};

}  // namespace vxs
