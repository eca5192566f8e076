#pragma once

#include "volume/model/scan.hpp"

class DcmItem;

namespace vxs::dicom {

/// The unit of a body-weight SUV.
inline constexpr std::string_view kSuvUnit = "g/ml";

/// The Units and the SUVType of a classic PET.
struct Quantity {
  std::string units;
  std::string suvType;
};

/// The classic terms for the UCUM code of an enhanced PET, or nothing for any other unit.
std::optional<Quantity> quantityOfUnitCode(const std::string& unit);

/// Whether a PET says that it is not corrected for attenuation.
bool lacksAttenuationCorrection(DcmItem& data);

struct SuvConversion {
  /// For each image of the series, the factor that converts its values to body-weight SUV.
  std::vector<double> factors;
  std::vector<std::string> notices;  ///< The assumptions that were made, for the user.
};

/// Computes standardised uptake value (SUV) factors by IBSI's manual. Throws an `Error` that names
/// what is missing or implausible, also for a scan that is not DICOM.
SuvConversion suvConversionOf(const Scan& scan);

}  // namespace vxs::dicom
