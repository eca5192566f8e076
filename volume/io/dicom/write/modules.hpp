#pragma once

#include "volume/io/dicom/data_set.hpp"

// The attributes that exports take over from their source. Nothing is copied that is not listed in
// modules.cpp, so private tags and unknown sequences never are.
namespace vxs::dicom {

/// The Specific Character Set term for UTF-8.
inline constexpr const char* kUtf8 = "ISO_IR 192";

enum class ImageKind { Ct, Mr, Pet, Other };

/// Chooses the image type to write. A PET without a Units attribute or SUV values is `Other`.
ImageKind imageKindOf(const OutputHeader& header);

/// Adds the patient, study, frame of reference and a new `modality` series. Returns its UID. By
/// default the series is described by its source and its steps.
std::string addSeries(const Item& data, const OutputHeader& header, std::string_view modality,
                      const std::string& description = {});

/// Adds the SOP class and the source's acquisition parameters.
void addAcquisition(const Item& data, const OutputHeader& header, ImageKind kind);
/// Adds the acquisition times of one PET slice, which differ from one bed position to the next.
void addPetTimes(const Item& data, const OutputHeader& header, int slice);

}  // namespace vxs::dicom
