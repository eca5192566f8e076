#pragma once

#include "volume/document/source.hpp"
#include "volume/io/files/archive.hpp"
#include "volume/ops/step.hpp"

// Reads and writes `.vxs` workspace files, whose format docs/workspaces.md describes.
namespace vxs {

/// Everything that is saved about one scan: its source, steps, measurements and views.
struct Workspace {
  SourceLink link;
  /// The document's scan, with its imported labels and any geometry that the user has set.
  std::shared_ptr<const Scan> scan;
  Steps steps = {};
  // The measurements and views are JSON for the window. Each is stored verbatim, and may be empty.
  std::string measurements = {};
  std::string views = {};
  /// Whether to embed the scan in the file. It is embedded anyway if `link` no longer finds it.
  bool holdsSource = false;
  Path file = {};  ///< The file that was last opened or saved, or empty.
};

/// Whether the path ends in `.vxs`.
bool isWorkspaceName(const Path& path);

/// Replaces the file atomically and durably. `result` is the state after all the steps.
void saveWorkspace(const Path& path, const Workspace& workspace, Engine& engine,
                   const State& result, Progress& progress);
/// Like `saveWorkspace`, but writes into `file`, which the caller will install as `path`.
void writeWorkspace(ByteSink& file, const Path& path, const Workspace& workspace, Engine& engine,
                    const State& result, Progress& progress);
/// Saves a workspace without the labels that its steps produce.
void saveWorkspace(const Path& path, const Workspace& workspace, Progress& progress);

/// A workspace file, open for reading. To open one fully: `load` it, run its steps, and see whether
/// `countDifferences` (saved_labels.hpp) from its `savedLabels` is 0.
class WorkspaceFile {
 public:
  /// Reads no voxels. Throws an `Error` if the file is damaged, too new or not a workspace.
  explicit WorkspaceFile(const Path& path);

  /// Returns the version of the file's format.
  int version() const;
  /// Returns the steps as they were saved. `load` may switch some off, with a notice.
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
