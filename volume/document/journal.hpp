#pragma once

#include <chrono>

#include "volume/document/workspace.hpp"

// Unsaved work on disk, change by change, so that it outlives a crash, a kill or a power cut.
namespace vxs {

/// `$XDG_STATE_HOME/voxelsmith/recovery`, which by default is in `~/.local/state`.
Path defaultJournalFolder();

/// The journal of one window, for one thread. No other is offered it while this lives. Only
/// `discard` removes it, so it is left behind by any end that the user did not agree to.
class Journal {
 public:
  /// Touches nothing until the first record.
  explicit Journal(Path folder = defaultJournalFolder());
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// Call it after each change. It writes what differs from the last call, which is on the disk
  /// when it returns; for another `scan`, that is its reference and imported labels, and the scan
  /// itself if the workspace holds it. After an `Error`, the next call makes up for this one.
  void record(const Workspace& work);
  /// For when the work was saved or given up. A later `record` starts afresh.
  void discard();

 private:
  struct Open;

  Path folder_;
  std::unique_ptr<Open> open_;
};

/// Work whose window has gone. No other is offered it while this lives, and it stays until
/// `discard`.
class AbandonedWork {
 public:
  /// The latest first. Journals with nothing in them are removed.
  static std::vector<AbandonedWork> findAll(const Path& folder = defaultJournalFolder());

  /// What was open. Empty for the built-in sample.
  const Path& source() const { return work_.link.path; }
  /// The workspace that it was last saved as, or empty.
  const Path& file() const { return work_.file; }
  const Steps& steps() const { return work_.steps; }
  std::chrono::system_clock::time_point lastChange() const { return lastChange_; }

  /// Throws a `SourceError` if the source is missing or has changed. Record the result in the
  /// window's own journal before discarding this one.
  Workspace restore(const SourceSearch& search, Progress& progress) const;
  void discard();

 private:
  AbandonedWork(Path folder, std::shared_ptr<void> lock, const std::vector<std::string>& changes);

  Path folder_;
  std::shared_ptr<void> lock_;
  Path base_;
  Workspace work_;  ///< Without its scan.
  std::chrono::system_clock::time_point lastChange_;
};

}  // namespace vxs
