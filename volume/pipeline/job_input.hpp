#pragma once

#include "volume/document/workspace.hpp"
#include "volume/io/common/voxel_encoder.hpp"
#include "volume/io/files/output_files.hpp"
#include "volume/pipeline/input_source.hpp"
#include "volume/pipeline/job_spec.hpp"
#include "volume/streaming/spill.hpp"

namespace vxs {

/// Opens the input if it is a workspace, and rejects the options that apply only to scans.
std::optional<WorkspaceFile> inputWorkspace(const JobSpec& spec);
/// Loads a workspace, and adds advice to the error if its source is missing or has changed.
Workspace loadWorkspace(const WorkspaceFile& file, Progress& progress);

/// The job that `process` and `render` share: loads the volumes, runs its steps and commits files.
class JobInput {
 public:
  /// Reads only a scan's headers, so that the outputs can be reserved and checked before the long
  /// computation. If the job `followsTime`, as one with curves does, the time points of a series
  /// need no choice.
  JobInput(const JobSpec& spec, Progress& progress, NoticeSink notify, bool followsTime = false);

  /// The files that the job reads, which no output may replace.
  const std::vector<Path>& inputs() const { return inputs_; }
  OutputFiles& files() { return files_; }
  /// Returns the source and all steps, a workspace's own first. The scan is set by `load`.
  const Workspace& workspace() const { return workspace_; }
  /// Describes the scan from its headers, for planning. Its slice sources throw if they are read.
  StreamedScan outline() const;
  /// Return the peak host memory that `load` and `stream` need.
  std::size_t bytesToLoad() const;
  std::size_t bytesToStream() const;
  /// Opens the scan for out-of-core reading, in place of `load`. Workspaces are not supported.
  StreamedScan stream(ScratchFolder& scratch);
  /// Loads the volume and reports its notices.
  std::shared_ptr<const Scan> load();
  State runSteps(Engine& engine, const std::shared_ptr<const Scan>& scan);
  /// Moves the output files into place, unless the command was cancelled.
  void commit();

 private:
  bool placesLabels(const Scan& scan) const;
  std::size_t assumedLayers() const;
  /// The host memory that reading the labels takes, if they are loaded whole.
  std::size_t bytesForLabels(const Scan& scan) const;
  /// Links the images after the first of `sources_` to `scan`, as `read` gives them.
  void linkImages(Scan& scan, const std::function<Scan(const InputSource&)>& read) const;
  void reportNoticesOf(const Scan& scan) const;

  const JobSpec& spec_;
  Progress& progress_;
  NoticeSink notify_;
  std::optional<WorkspaceFile> workspaceFile_;
  Workspace workspace_;
  std::vector<InputSource>
      sources_;  ///< The scan and then the other images; empty for a workspace.
  VolumeReaders labels_;
  std::map<std::string, VolumeReaders> labelsOfImages_;
  std::vector<Path> inputs_;
  OutputFiles files_;
};

}  // namespace vxs
