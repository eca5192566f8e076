#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

namespace vxs {

/// Opens a NRRD file with an attached or detached header, and raw or gzip data. A fourth axis,
/// which is the first or the last, gives a volume for each of its layers or time points.
VolumeReaders openNrrd(const Path& path);

/// Writes NRRD with raw encoding, in LPS. A `.nhdr` gets its data in a `.raw` beside it. Labels
/// in a `.seg.nrrd` get 3D Slicer's segment fields.
std::unique_ptr<VolumeWriter> makeNrrdWriter(const Path& path, OutputFiles& files);

}  // namespace vxs
