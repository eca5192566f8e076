#pragma once

#include <nifti2_io.h>

#include "volume/io/common/writer.hpp"

namespace vxs {

/// NIfTI's datatype codes, in the order of `kStoredTypeNames`.
inline constexpr std::array<short, 10> kTypeCodes{DT_UINT8,  DT_INT8,  DT_UINT16,  DT_INT16,
                                                  DT_UINT32, DT_INT32, DT_FLOAT32, DT_FLOAT64,
                                                  DT_INT64,  DT_UINT64};

/// Writes NIfTI-1 with both sform and qform, compressed if the name ends in `.gz`.
std::unique_ptr<VolumeWriter> makeNiftiWriter(const Path& path, OutputFiles& files);
/// Writes vectors as ITK does. It takes all slices of each of the three components in turn.
std::unique_ptr<VolumeWriter> makeNiftiVectorWriter(ByteSink& file, bool compressed);

}  // namespace vxs
