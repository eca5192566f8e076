#pragma once

#include <memory>
#include <optional>

#include "volume/core/scan.hpp"
#include "volume/engine/engine.hpp"
#include "volume/io/output/output_files.hpp"

namespace vxs {

namespace dicom {
struct Study;
}

struct OutputHeader {
  Grid grid;
  SampleType type = SampleType::Uint16;
  Role role = Role::Intensities;
  ScanInfo info = {};
  ValueScale rescale = {};  ///< From the samples to real values.
  LabelStyles labelStyles = {};
  bool labelsEdited = false;  ///< Whether a step has written them.
  std::string steps = {};     ///< That made it, on one line.
  dicom::Study* study = nullptr;
};

/// Writes one volume in ranges of slices. Its constructor claims its files.
class VolumeWriter {
 public:
  VolumeWriter() = default;
  VolumeWriter(const VolumeWriter&) = delete;
  VolumeWriter& operator=(const VolumeWriter&) = delete;
  virtual ~VolumeWriter() = default;

  /// Throws a `FileError` if more would be replaced than is written anew. Call it once all writers
  /// of
  /// a command exist, as two may share a destination.
  virtual void checkDestination(Role /*role*/) const {}

  /// Lets a format that lacks the header's type choose another, and a rescale. The values are the
  /// levels of `scale` within `bounds`. A type that the user asked for `isFixed`.
  virtual void chooseStorage(OutputHeader& /*header*/, const ValueScale& /*scale*/,
                             const ValueRange& /*bounds*/, bool /*isFixed*/) {}
  /// The most that it holds back of a volume of this size, where that is more than a few slices.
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
};

}  // namespace vxs
