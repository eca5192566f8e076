#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

namespace vxs {

/// Opens a NRRD file with an attached or detached header, and raw or gzip data.
std::shared_ptr<VolumeReader> openNrrd(const Path& path);

/// Writes NRRD with raw encoding, in LPS. A `.nhdr` gets its data in a `.raw` beside it.
std::unique_ptr<VolumeWriter> makeNrrdWriter(const Path& path, OutputFiles& files);

}  // namespace vxs
