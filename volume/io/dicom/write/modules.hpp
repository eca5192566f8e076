#pragma once

#include "volume/io/dicom/write/data_set.hpp"

// The attributes that exports take over from their source. Nothing is copied that is not listed in
// modules.cpp, so private tags and unknown sequences never are.
namespace vxs::dicom {

/// As a Specific Character Set.
inline constexpr const char* kUtf8 = "ISO_IR 192";

enum class ImageKind { Ct, Mr, Pet, Other };

/// A PET image needs facts that only a classic PET series or an SUV map has. Without them it is
/// `Other`.
ImageKind imageKindOf(const OutputHeader& header);

/// The patient, the study, the frame of reference, and a new series of `modality` made here.
/// Returns the series' UID.
std::string addSeries(const Item& data, const OutputHeader& header, std::string_view modality);

/// The storage class, and how the source was acquired.
void addAcquisition(const Item& data, const OutputHeader& header, ImageKind kind);
/// When a slice of a PET was acquired, which differs from one bed position to the next.
void addPetTimes(const Item& data, const OutputHeader& header, int slice);

}  // namespace vxs::dicom
