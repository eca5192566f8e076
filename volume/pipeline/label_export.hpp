#pragma once

#include "volume/pipeline/volume_export.hpp"

namespace vxs {

/// The labels overlap, and the format holds one label a voxel. The step `flatten` resolves it.
class LabelsOverlap : public FileError {
 public:
  using FileError::FileError;
};

/// Exports labels to a file, by their numbers. The constructor reserves the file, which appears
/// when `files` commits.
class LabelExport {
 public:
  /// The format is that of `path`, unless a `suffix` names another.
  LabelExport(const Path& path, OutputFiles& files, std::string_view suffix = {});

  void checkDestination() const { writer_->checkDestination(Role::Labels); }
  std::size_t bufferBytes(Int3 size) const { return writer_->bufferBytes(size, Role::Labels); }

  /// Starts a file of one layer, whose slices then go to `append`. `state` has the whole grid.
  void begin(const State& state, Provenance& provenance);
  void append(std::span<const std::byte> slices);
  /// Writes the result of `packLayers`, in place of `begin` and `append`. Throws `LabelsOverlap`.
  void write(const State& state, const std::vector<SlicedLayer>& layers, Provenance& provenance,
             Progress& progress);
  /// Returns notices for the user.
  std::vector<std::string> finish();

 private:
  void begin(const State& state, std::vector<LabelList> layers, Provenance& provenance);

  Path path_;
  std::unique_ptr<VolumeWriter> writer_;
  OutputHeader header_;
  std::vector<LabelNumber> numbers_;  ///< The number of each stored value; empty if they are equal.
};

}  // namespace vxs
