#pragma once

#include "volume/io/dicom/image.hpp"

namespace vxs::dicom {

/// Whether an image of one frame is a mosaic of Siemens or of United Imaging.
bool isMosaic(DcmItem& data);

/// Returns the header of each tile in use, given that of the whole `mosaic`. Throws an `Error` if
/// the vendor's private attributes do not say how many there are, or where they lie.
std::vector<Image> tilesOf(DcmItem& data, const Image& mosaic);

/// The header of the whole picture that a tile lies in, which has no place in the patient.
Image mosaicOf(Image tile);

/// Decodes the mosaic that all of `tiles` lie in, and copies each of them into `out`.
void readTiles(std::span<const Image> tiles, std::span<std::byte> out);

}  // namespace vxs::dicom
