#pragma once

#include <set>

#include "volume/io/dicom/origin.hpp"

class DcmTagKey;

// PET decay correction, by the rules of IBSI's manual for computing SUV. Every `Error` names the
// attribute that is missing or implausible.
namespace vxs::dicom {

[[noreturn]] void throwMissingSuvTag(const DcmTagKey& tag);
/// Returns a number that an SUV depends on. Throws unless it is present and positive.
double positiveSuvTag(DcmItem& item, const DcmTagKey& tag);
/// The first item of the Radiopharmaceutical Information Sequence.
DcmItem& tracerOf(const Origin& origin);

/// The fraction of the injected dose that was left at the time to which `image` is decay-corrected.
/// Any assumptions are added to `notices`.
double remainingDoseFraction(const Origin& origin, const ImageReference& image,
                             std::set<std::string>& notices);

/// The decay-correction time as a DICOM date-time, for a series that is corrected to its start.
/// Empty for any other series, or if the time is unknown.
std::string startOfDecayCorrection(const Origin& origin, const ImageReference& image);

}  // namespace vxs::dicom
