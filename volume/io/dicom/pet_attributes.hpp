#pragma once

#include "volume/io/dicom/frames.hpp"

namespace vxs::dicom {

// The keys of vendors' private attributes in `PetAttributes`.
inline constexpr const char* kVendorDecayDateTime = "VendorDecayCorrectionDateTime";
inline constexpr const char* kPhilipsPetCreator = "Philips PET Private Group";
inline constexpr const char* kPhilipsSuvFactor = "PhilipsSUVScaleFactor";
inline constexpr const char* kPhilipsActivityFactor = "PhilipsActivityConcentrationScaleFactor";

PetAttributes readPetAttributes(DcmItem& data, const Frame& frame);

/// Of one image of a series. Where it has none of its own, that of the first slice stands for it.
std::string petAttribute(const Origin& origin, const ImageReference& image, const DcmTagKey& tag);

}  // namespace vxs::dicom
