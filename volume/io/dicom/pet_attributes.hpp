#pragma once

#include "volume/io/dicom/frames.hpp"

namespace vxs::dicom {

// The keys of vendors' private attributes in `PetAttributes`.
inline constexpr const char* kVendorDecayDateTime = "VendorDecayCorrectionDateTime";
inline constexpr const char* kPhilipsPetCreator = "Philips PET Private Group";
inline constexpr const char* kPhilipsSuvFactor = "PhilipsSUVScaleFactor";
inline constexpr const char* kPhilipsActivityFactor = "PhilipsActivityConcentrationScaleFactor";

PetAttributes readPetAttributes(DcmItem& data, const Frame& frame);

/// Returns a PET attribute of one image, falling back to the value in the series' first slice.
std::string petAttribute(const Origin& origin, const ImageReference& image, const DcmTagKey& tag);

}  // namespace vxs::dicom
