#pragma once

#include "volume/document/workspace.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/files/output_files.hpp"
#include "volume/pipeline/job_spec.hpp"

namespace vxs {

/// Calls `findVolumes`, and suggests `--raw` options if the file is in no known format.
VolumeReaders findInputVolumes(const JobSpec& spec, Progress& progress);

/// Opens the input if it is a workspace, and rejects the options that apply only to scans.
std::optional<WorkspaceFile> inputWorkspace(const JobSpec& spec);
/// Loads a workspace, and adds advice to the error if its source is missing or has changed.
Workspace loadWorkspace(const WorkspaceFile& file, Progress& progress);

/// The job that `process` and `render` share: loads one volume, runs its steps and commits files.
class JobInput {
 public:
  /// Reads only a scan's headers, so that the outputs can be reserved and checked before the long
  /// computation.
  JobInput(const JobSpec& spec, Progress& progress, NoticeSink notify);

  OutputFiles& files() { return files_; }
  /// Returns the source and all steps, a workspace's own first. The scan is set by `load`.
  const Workspace& workspace() const { return workspace_; }
  /// Describes the scan from its headers, for planning. Its slice sources throw if they are read.
  StreamedScan outline() const;
  /// Return the peak host memory that `load` and `stream` need.
  std::size_t bytesToLoad() const;
  std::size_t bytesToStream() const;
  /// Opens the scan for out-of-core reading, in place of `load`. Workspaces are not supported.
  StreamedScan stream();
  /// Loads the volume and reports its notices.
  std::shared_ptr<const Scan> load();
  State runSteps(Engine& engine, const std::shared_ptr<const Scan>& scan);
  /// Moves the output files into place, unless the command was cancelled.
  void commit();

 private:
  std::size_t bufferBytes() const;
  bool isRestacked() const;
  bool placesLabels(const Scan& scan) const;
  void reportNoticesOf(const Scan& scan) const;

  const JobSpec& spec_;
  Progress& progress_;
  NoticeSink notify_;
  std::optional<WorkspaceFile> workspaceFile_;
  Workspace workspace_;
  std::shared_ptr<VolumeReader> reader_;
  std::shared_ptr<VolumeReader> labels_;
  OutputFiles files_;
};

}  // namespace vxs
