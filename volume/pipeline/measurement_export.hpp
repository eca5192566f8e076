#pragma once

#include "volume/analysis/distributions.hpp"
#include "volume/pipeline/job_spec.hpp"
#include "volume/pipeline/volume_export.hpp"
#include "volume/streaming/component_statistics.hpp"

namespace vxs {

/// The first option of `outputs` that needs the result in memory whole, or empty.
std::string optionThatNeedsWholeVolume(const OutputOptions& outputs);

/// Exports what is measured on the labels: the tables of labels, components, branches, histograms
/// and profiles, and the image of instances. The constructor reserves the files.
class MeasurementExport {
 public:
  MeasurementExport(const OutputOptions& options, OutputFiles& files, ScratchFolder& scratch);

  bool takesVoxels() const;
  /// The slices that a slab needs on each side.
  int haloFor(const Grid& grid) const;
  MemoryRequirement requirementFor(Int3 size, bool inSlabs) const;

  /// Measures the whole result, or its next slab.
  void take(const State& part, const ExecutionContext& context);
  /// Writes the files, and returns notices. `whole` needs its voxels only for an option that needs
  /// the whole volume.
  std::vector<std::string> finish(const State& whole, const ExecutionContext& context,
                                  Provenance& provenance);

 private:
  Connectivity connectivity() const {
    return options_.touchByCorners ? Connectivity::Corners : Connectivity::Faces;
  }
  State instancesOf(const State& whole, const ExecutionContext& context) const;

  const OutputOptions& options_;
  Extras extras_;
  // Each file is null if that output was not requested.
  ByteSink* table_ = nullptr;
  ByteSink* components_ = nullptr;
  ByteSink* branches_ = nullptr;
  ByteSink* histogram_ = nullptr;
  ByteSink* profile_ = nullptr;
  std::optional<VolumeExport> instances_;

  LabelSums labelSums_;
  ComponentStatisticsAccumulator componentStatistics_;
  LabelHistograms histograms_;
  LabelProfiles profiles_;
};

}  // namespace vxs
