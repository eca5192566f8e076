#pragma once

#include <optional>
#include <set>

#include "volume/io/dicom/origin.hpp"

class DcmTagKey;

// The times of a PET, by the rules of IBSI's manual for computing SUV. Every `Error` names the
// attribute that is missing or implausible.
namespace vxs::dicom {

[[noreturn]] void refuseSuvWithout(const DcmTagKey& tag);
/// The first item of the Radiopharmaceutical Information Sequence.
DcmItem& tracerOf(const Origin& origin);

/// The share of the injected dose that was left at the moment to which the activities of `image`
/// refer. What had to be assumed goes into `notices`.
double remainingShareOfDose(const Origin& origin, const ImageReference& image,
                            std::set<std::string>& notices);

/// That moment as a DICOM date and time, for a series that is corrected to its start. Empty if it
/// is not, or the moment is unknown.
std::string startOfDecayCorrection(const Origin& origin, const ImageReference& image);

}  // namespace vxs::dicom
