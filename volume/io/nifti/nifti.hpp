#pragma once

#include "volume/io/common/reader.hpp"
#include "volume/io/common/writer.hpp"

namespace vxs {

/// Opens a `.nii`, a `.nii.gz` or the `.hdr` of a pair, with a volume for each time point. The
/// geometry comes from the sform, or else from the qform.
VolumeReaders openNifti(const Path& path);

/// Writes NIfTI-1 with both sform and qform, compressed if the name ends in `.gz`.
std::unique_ptr<VolumeWriter> makeNiftiWriter(const Path& path, OutputFiles& files);

}  // namespace vxs
