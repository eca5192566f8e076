#pragma once

#include <optional>

#include "volume/analysis/value_statistics.hpp"
#include "volume/compute/state.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/formats.hpp"
#include "volume/model/slices.hpp"

namespace vxs {

/// Where a state came from, for the formats that record it.
struct Provenance {
  explicit Provenance(const Scan& scan, bool anonymize = false) : study(scan, anonymize) {}

  /// The provenance of the image in focus, which may come from another series than the scan.
  Provenance ofImage(const State& state) const;

  dicom::Study study;
  std::vector<std::string> steps;
};

/// The type in which intensities are exported: integers while the values are whole, in the
/// source's type if that fits, and otherwise `float32`.
SampleType naturalType(const Image& image);

/// The labels' styles, without imported text if the export is anonymous.
LabelStyles stylesToExport(const State& state, const Provenance& provenance);
/// Returns `state` with label names and units anonymized if required, for tables and meshes.
State stateToExport(State state, const Provenance& provenance);

/// Exports one image to a file. The constructor reserves the file, so that a wrong path is
/// rejected before any processing. The file appears when `files` commits.
class VolumeExport {
 public:
  VolumeExport(const Path& path, OutputFiles& files);

  /// Writes the real values of the image in focus, and returns notices for the user. A `type`
  /// that cannot hold the values is an error: nothing wraps or clips.
  std::vector<std::string> write(Engine& engine, const State& state, Provenance& provenance,
                                 std::optional<SampleType> type, Progress& progress);

  /// See `VolumeWriter::checkDestination`. `begin` calls it too.
  void checkDestination() const { writer_->checkDestination(Role::Intensities); }

  /// The most memory that the writer buffers for a volume of this size, beyond a few slices.
  std::size_t bufferBytes(Int3 size) const;

  // The stages of `write`, for out-of-core export. `state` must have the whole volume's grid.
  /// Whether floats are rounded to fit the format, so that `findRange` must first see every part.
  bool needsRange(const Image& image) const;
  void findRange(const State& part, const ExecutionContext& context);
  void begin(const State& state, Provenance& provenance, std::optional<SampleType> type);
  /// Throws if the requested type cannot hold these voxels, or those of earlier calls.
  void checkValues(const Voxels& voxels, const ExecutionContext& context);
  void append(std::span<const std::byte> slices);
  std::vector<std::string> finish();

 private:
  /// Chooses how a format that holds only 16-bit integers stores floats.
  void chooseRounding(const Image& image, bool isFixed);

  Path path_;

  std::optional<SampleType> fixedType_;
  ValueScale scale_;
  OutputHeader header_;
  FloatRange range_;
  /// If set, these samples are written in place of the voxels, which only approximate them.
  std::optional<ExactSamples> exact_;
  ValueRange seen_{HUGE_VAL, -HUGE_VAL};
  std::size_t sliceBytes_ = 0;
  SliceSink writeSamples_;
  std::vector<std::string> notices_;
  std::unique_ptr<VolumeWriter> writer_;
};

}  // namespace vxs
