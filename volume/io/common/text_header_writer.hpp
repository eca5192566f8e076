#pragma once

#include "volume/io/common/writer.hpp"
#include "volume/io/files/gzip_output.hpp"

namespace vxs {

/// How the samples that follow a text header are stored.
struct DataStorage {
  std::string file;  ///< Empty if the samples are attached to the header.
  /// Set if they are compressed. The header's length must not depend on this number.
  std::optional<std::uint64_t> compressedBytes;
};

struct TextHeaderFormat {
  std::string (*formatHeader)(const OutputHeader& header, const DataStorage& storage) = nullptr;
  GzipOutput::Wrapper wrapper = GzipOutput::Wrapper::Gzip;
  LayerOrder layerOrder = LayerOrder::None;
};

/// Writes a text header, with the samples after it or in a data file. Attached labels are
/// compressed. The data file of `scan.nhdr` is `scan.raw`, or `scan.nhdr.raw` if `scan.raw` exists
/// and the old header does not name it.
std::unique_ptr<VolumeWriter> makeTextHeaderWriter(const Path& path, bool detached,
                                                   const TextHeaderFormat& format,
                                                   OutputFiles& files);

}  // namespace vxs
