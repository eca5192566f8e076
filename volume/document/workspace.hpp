#pragma once

#include "volume/document/source.hpp"
#include "volume/io/formats/archive.hpp"
#include "volume/ops/step.hpp"

// `.vxs` files, as docs/workspaces.md describes them.
namespace vxs {

/// All of a user's work on one scan.
struct Workspace {
  SourceLink link;
  /// The document's, with its imported labels and the geometry that the user has set.
  std::shared_ptr<const Scan> scan;
  Steps steps = {};
  // JSON that the window writes and reads. It comes back as it was given, and may be empty.
  std::string measurements = {};
  std::string views = {};
  /// Whether the file holds the scan itself. It does so anyway if `link` no longer leads to it.
  bool holdsSource = false;
  Path file = {};  ///< From which it was opened or to which it was last saved; or empty.
};

/// By its ending.
bool isWorkspaceName(const Path& path);

/// Replaces the file at once and durably, or not at all. `result` is the state after all the steps.
void saveWorkspace(const Path& path, const Workspace& workspace, Engine& engine,
                   const State& result, Progress& progress);
/// Writes the same into a file that will be called `path`.
void writeWorkspace(ByteSink& file, const Path& path, const Workspace& workspace, Engine& engine,
                    const State& result, Progress& progress);
/// Without the labels that the steps give.
void saveWorkspace(const Path& path, const Workspace& workspace, Progress& progress);

/// A workspace file, open for reading. To open one fully: `load` it, run its steps, and see whether
/// `countDifferences` (saved_labels.hpp) from its `savedLabels` is 0.
class WorkspaceFile {
 public:
  /// Reads no voxels. Throws an `Error` if it is no workspace, is damaged, or is of a later format.
  explicit WorkspaceFile(const Path& path);

  /// Of its format.
  int version() const;
  /// As they were saved. `load` may switch some off, with a notice.
  const Steps& steps() const { return steps_; }
  bool hasImportedLabels() const;

  /// Throws a `SourceError` if the source is missing or has changed.
  Workspace load(const SourceSearch& search, Progress& progress) const;
  SavedLabels savedLabels(Progress& progress) const;

 private:
  struct Manifest;

  ArchiveReader archive_;
  std::shared_ptr<const Manifest> manifest_;
  Steps steps_;
};

}  // namespace vxs
