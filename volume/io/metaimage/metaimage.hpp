#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

namespace vxs {

/// Opens a MetaImage: an `.mha`, or an `.mhd` with its data file, compressed or not.
std::shared_ptr<VolumeReader> openMetaImage(const Path& path);

/// Writes an uncompressed MetaImage. An `.mhd` gets its data in a `.raw` beside it.
std::unique_ptr<VolumeWriter> makeMetaImageWriter(const Path& path, OutputFiles& files);

}  // namespace vxs
