#pragma once

#include <memory>
#include <optional>

#include "volume/io/files/output_files.hpp"
#include "volume/model/scan.hpp"

namespace vxs {

namespace dicom {
struct Study;
}

struct OutputHeader {
  Grid grid;
  SampleType type = SampleType::Uint16;
  Role role = Role::Intensities;
  ScanInfo info = {};
  ValueScale rescale = {};                     ///< Maps the file's samples to real values.
  std::vector<ValueScale> sliceRescales = {};  ///< For DICOM, one per slice in place of `rescale`.
  std::optional<ValueRange> padding = {};      ///< The real values that stand for missing voxels.
  LabelStyles labelStyles = {};
  std::vector<LabelList> layers =
      {};                     ///< The labels of each layer. There are several only if they overlap.
  bool labelsEdited = false;  ///< Whether a step has changed the labels.
  std::string steps = {};     ///< The steps that made the volume, on one line.
  dicom::Study* study = nullptr;
};

/// The order in which a format takes the samples of several layers of labels.
enum class LayerOrder {
  None,        ///< It holds only one layer.
  ByVolume,    ///< All slices of one layer come before those of the next.
  Interleaved  ///< All layers of one voxel come before those of the next.
};

/// Writes one volume in ranges of slices. Its constructor reserves its output files.
class VolumeWriter {
 public:
  VolumeWriter() = default;
  VolumeWriter(const VolumeWriter&) = delete;
  VolumeWriter& operator=(const VolumeWriter&) = delete;
  virtual ~VolumeWriter() = default;

  /// Throws a `FileError` if writing would destroy data that is not written anew. Call it once all
  /// of a command's writers exist, as two may share a destination.
  virtual void checkDestination(Role /*role*/) const {}

  virtual bool holdsFloats() const { return true; }
  virtual LayerOrder layerOrder() const { return LayerOrder::None; }
  /// Whether it takes the stored values of labels in place of their numbers, which it records
  /// itself.
  virtual bool takesStoredLabels() const { return false; }
  /// Lets a format that lacks the header's type choose another type and a rescale. The values are
  /// grey levels of `scale` within `bounds`. `isFixed` means that the user asked for the type.
  virtual void chooseStorage(OutputHeader& /*header*/, const ValueScale& /*scale*/,
                             const ValueRange& /*bounds*/, bool /*isFixed*/) {}
  /// The most memory that the writer buffers for this volume size, if more than a few slices.
  virtual std::size_t bufferBytes(Int3 /*size*/, Role /*role*/) const { return 0; }
  virtual void begin(const OutputHeader& header) = 0;
  /// Takes the next whole slices, as little-endian samples of the header's type.
  virtual void write(std::span<const std::byte> samples) = 0;
  /// Returns what the user should know about the file, if anything.
  virtual std::optional<std::string> finish() = 0;
};

struct OutputFormat {
  std::string_view title;
  std::string_view suffix;
  std::unique_ptr<VolumeWriter> (*makeWriter)(const Path& path, OutputFiles& files);
  bool onlyLabels = false;
};

}  // namespace vxs
