#pragma once

#include <deque>
#include "volume/analysis/tables.hpp"
#include "volume/document/workspace.hpp"
#include "volume/pipeline/label_export.hpp"
#include "volume/pipeline/measurement_export.hpp"
#include "volume/pipeline/mesh_export.hpp"
#include "volume/pipeline/volume_export.hpp"
#include "volume/streaming/streamer.hpp"

namespace vxs {

/// Throws a `UsageError` if the name of an output gives no format that suits it.
void checkOutputFormats(const OutputOptions& outputs);
/// Throws a `UsageError` if the outputs make no sense, whatever the input holds.
void checkOutputs(const JobSpec& spec, const NoticeSink& notify);

/// Exports the result of a job: volumes, labels, meshes and tables, for the command line and the
/// window alike. The constructor reserves the files, so a wrong path is rejected before any work.
class JobExport {
 public:
  JobExport(const OutputOptions& options, OutputFiles& files, ScratchFolder& scratch,
            NoticeSink notify);

  /// Returns the memory needed to export a result that arrives in parts of `size`.
  MemoryRequirement requirementFor(Int3 size, bool inSlabs) const;

  /// Exports an in-core result. It may use `spareBytes` of host memory beyond `requirementFor`.
  void write(Engine& engine, const State& state, const Workspace& workspace, Provenance& provenance,
             const MemoryBudget& budget, std::size_t spareBytes, Progress& progress);
  /// Exports an out-of-core result as the streamer's last pass. It cannot write a workspace.
  void stream(Streamer& streamer, Provenance& provenance);

  /// Writes the time curves, which must have been asked for.
  void writeTimeCurves(const State& state, const std::vector<TimePoint>& points,
                       const Provenance& provenance);

 private:
  struct ImageOutput {
    ImageOutput(std::string image, const Path& path, OutputFiles& files)
        : name(std::move(image)), file(path, files) {}

    std::string name;
    VolumeExport file;
    std::optional<Provenance> provenance;  ///< Set for images other than the scan.
  };

  std::size_t bufferBytes(Int3 size) const;
  bool takesLabels() const { return !labels_.empty(); }
  /// Checks and measures the whole result or its next slab, before its voxels go to the sinks.
  void take(const State& part, const ExecutionContext& context, Provenance& provenance,
            std::size_t spareBytes);
  Streamer::Outputs sinks();
  /// Exports labels that may lie in several layers, which the sinks then do not take.
  void takeLayers(const State& whole, const std::vector<SlicedLayer>& layers,
                  Provenance& provenance, Progress& progress);
  void finish(const State& whole, Provenance& provenance, const MemoryBudget& budget,
              const ExecutionContext& context);

  const OutputOptions& options_;
  ScratchFolder& scratch_;
  NoticeSink notify_;
  std::deque<ImageOutput> images_;
  std::deque<LabelExport> labels_;
  // Each file is null if that output was not requested.
  ByteSink* workspace_ = nullptr;
  ByteSink* mesh_ = nullptr;
  ByteSink* measures_ = nullptr;
  ByteSink* curves_ = nullptr;
  ByteSink* classifier_ = nullptr;
  std::map<std::string, ByteSink*> transforms_;  ///< By image.
  bool isLayered_ = false;                       ///< Whether the labels go to `takeLayers`.

  /// Out of core, each other image's own grid. Its slabs come on the grid of the scan.
  std::map<std::string, Grid> otherGrids_;
  bool hasBegun_ = false;
  MeasurementExport measurements_;
  std::optional<MeshExport> surfaces_;
};

/// Exports a result that is already in memory, as the window's is. `options` name no workspace.
void exportState(Engine& engine, const State& state, const OutputOptions& options,
                 Provenance& provenance, const MemoryBudget& budget, OutputFiles& files,
                 Progress& progress, const NoticeSink& notify);

/// Returns the JSON of `--summary` for the result of `steps`. With `--anonymize` it names no input.
std::string summaryOf(const JobSpec& spec, const Steps& steps, const State& result,
                      const std::vector<std::string>& notices);

}  // namespace vxs
