#include "volume/io/dicom/suv.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/decay.hpp"
#include "volume/io/dicom/pet_attributes.hpp"

namespace vxs::dicom {
namespace {

[[noreturn]] void throwImplausible(const DcmTagKey& tag, double value, std::string_view why) {
  throw Error(fmt::format("suv: {} is {:g}, which is implausible {}", nameOf(tag), value, why));
}

Quantity quantityOf(DcmItem& data, const std::string& unit) {
  if (const auto coded = quantityOfUnitCode(unit)) return *coded;
  if (unit.empty()) throwMissingSuvTag(DCM_Units);
  return {text(data, DCM_Units) == "NONE" ? "NONE" : unit, text(data, DCM_SUVType)};
}

class Converter {
 public:
  explicit Converter(const Scan& scan)
      : origin_(*scan.dicom),
        data_(*origin_.attributes),
        quantity_(quantityOf(data_, scan.info.unit)) {}

  SuvConversion run() {
    if (lacksAttenuationCorrection(data_)) {
      throw Error(fmt::format(
          "suv: by {}, the scan is not corrected for attenuation; open the series that is",
          nameOf(DCM_CorrectedImage)));
    }
    SuvConversion conversion;
    for (const ImageReference& image : origin_.images) {
      const double factor = conversion.factors.emplace_back(factorOf(image));
      if (!std::isnormal(factor) || factor < 0)
        throw Error("suv: the patient's size, weight and times give no finite SUV");
    }
    conversion.notices.assign(notices_.begin(), notices_.end());
    return conversion;
  }

 private:
  double factorOf(const ImageReference& image) {
    const auto& [units, type] = quantity_;
    const bool byWeight = type.empty() || type == "BW";
    if (units == "BQML") return perActivity(image);
    if (units == "GML") return byWeight ? 1 : kilograms() / normalisingMass();
    if (units == "CM2ML" && (type.empty() || type == "BSA"))
      return 1000 * kilograms() / bodySurfaceCm2();
    if (units == "CNTS") {
      const auto philips = [&](const char* key) {
        return image.pet.contains(key) ? parseDecimal(image.pet.at(key)).value_or(0) : 0;
      };
      if (const double factor = philips(kPhilipsActivityFactor); factor > 0)
        return factor * perActivity(image);
      if (const double factor = philips(kPhilipsSuvFactor); factor > 0 && byWeight) return factor;
    }
    throw Error(
        fmt::format("suv: the scan's Units are {}{}, which cannot be turned into SUV; BQML, GML, "
                    "CM2ML and Philips' CNTS with a scale factor can",
                    units, type.empty() ? "" : " of the SUVType " + printable(type)));
  }

  double perActivity(const ImageReference& image) {
    const double grams = 1000 * kilograms();
    const double dose = becquerels();
    return grams / (dose * remainingDoseFraction(origin_, image, notices_));
  }

  double kilograms() {
    const double stated = positiveSuvTag(data_, DCM_PatientWeight);
    const bool inGrams = stated >= 1000;
    const double weight = inGrams ? stated / 1000 : stated;
    if (weight > 500) throwImplausible(DCM_PatientWeight, stated, "as a weight in kg or in grams");
    if (inGrams) notices_.insert("The weight was taken to be in grams.");
    return weight;
  }

  double centimetres() {
    const double stated = positiveSuvTag(data_, DCM_PatientSize);
    const bool inCentimetres = stated > 3;
    const double height = inCentimetres ? stated : 100 * stated;
    if (height < 30 || height > 280)
      throwImplausible(DCM_PatientSize, stated, "as a height in metres or in cm");
    if (inCentimetres) notices_.insert("The height was taken to be in cm.");
    return height;
  }

  double becquerels() {
    const double stated = positiveSuvTag(tracerOf(origin_), DCM_RadionuclideTotalDose);
    const bool inMegabecquerels = stated < 1e4;
    const double dose = inMegabecquerels ? stated * 1e6 : stated;
    // Catch wrong units: a dose in mCi is under 0.3 per kg, and one in kBq gives under 10,000.
    const double perKilogram = dose / kilograms();
    if (perKilogram < (inMegabecquerels ? 3e5 : 1e4) || perKilogram > 5e9)
      throwImplausible(
          DCM_RadionuclideTotalDose, stated,
          fmt::format("as a dose in Bq or in MBq for a weight of {:g} kg", kilograms()));
    if (inMegabecquerels) notices_.insert("The dose was taken to be in MBq.");
    return dose;
  }

  /// The body surface area by the Du Bois formula.
  double bodySurfaceCm2() {
    return 71.84 * std::pow(centimetres(), 0.725) * std::pow(kilograms(), 0.425);
  }

  /// The lean body mass or the ideal body weight that an SUV of the scan's type refers to, in kg.
  double normalisingMass() {
    const double weight = kilograms();
    const double height = centimetres();
    const double ratio = weight * weight / (height * height);
    const double bmi = 1e4 * weight / (height * height);
    const std::map<std::string, std::pair<double, double>> maleAndFemale{
        {"LBM", {1.10 * weight - 120 * ratio, 1.07 * weight - 148 * ratio}},
        {"LBMJAMES128", {1.10 * weight - 128 * ratio, 1.07 * weight - 148 * ratio}},
        {"LBMJANMA", {9270 * weight / (6680 + 216 * bmi), 9270 * weight / (8780 + 244 * bmi)}},
        {"IBW", {48 + 1.06 * (height - 152), 45.5 + 0.91 * (height - 152)}}};
    if (!maleAndFemale.contains(quantity_.suvType)) throwMissingSuvTag(DCM_SUVType);
    const auto [male, female] = maleAndFemale.at(quantity_.suvType);
    const std::string sex = text(data_, DCM_PatientSex);
    if (sex != "M" && sex != "F" && sex != "O") throwMissingSuvTag(DCM_PatientSex);
    return sex == "O" ? std::midpoint(male, female) : (sex == "M" ? male : female);
  }

  const Origin& origin_;
  DcmItem& data_;
  Quantity quantity_;
  std::set<std::string> notices_;
};

}  // namespace

std::optional<Quantity> quantityOfUnitCode(const std::string& unit) {
  constexpr std::array<std::array<const char*, 3>, 8> kCodes{
      {{"bq/ml", "BQML", ""},
       {"g/ml{suvbw}", "GML", "BW"},
       {"g/ml", "GML", "BW"},
       {"g/ml{suvlbm}", "GML", "LBM"},
       {"g/ml{suvlbm(james128)}", "GML", "LBMJAMES128"},
       {"g/ml{suvlbm(janma)}", "GML", "LBMJANMA"},
       {"g/ml{suvibw}", "GML", "IBW"},
       {"cm2/ml{suvbsa}", "CM2ML", "BSA"}}};
  for (const auto& [code, units, type] : kCodes) {
    if (lowerCase(unit) == code) return Quantity{units, type};
  }
  return std::nullopt;
}

bool lacksAttenuationCorrection(DcmItem& data) {
  const std::string corrections = text(data, DCM_CorrectedImage);
  return text(data, DCM_AttenuationCorrected) == "NO" ||
         (!corrections.empty() && corrections.find("ATTN") == std::string::npos);
}

SuvConversion suvConversionOf(const Scan& scan) {
  if (!scan.dicom) throw Error("suv: it needs the tags of a DICOM PET, and this scan is not DICOM");
  return Converter(scan).run();
}

}  // namespace vxs::dicom
