#pragma once

#include "volume/io/dicom/frames.hpp"

namespace vxs::dicom {

/// Sets how an image's stored values become real ones, and their unit: by a modality look-up table,
/// a rescale or, in place of that, a real-world value mapping. The image must have its `format`.
/// Throws an `Error` if the mapping is there and cannot be read.
void readValueMapping(DcmItem& data, const Frame& frame, Image& image);

/// Maps the stored samples of a slice that has a `table`, or only converts them if it has none.
void lookUpValues(const Image& image, std::span<const std::byte> stored, std::span<float> out);

}  // namespace vxs::dicom
