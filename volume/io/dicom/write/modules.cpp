#include "volume/io/dicom/write/modules.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/decay.hpp"
#include "volume/io/dicom/pet_attributes.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/dicom/suv.hpp"

namespace vxs::dicom {
namespace {

/// What an attribute's value must be for it to be copied.
enum class CopyRule {
  /// Any text. It may identify someone, so an anonymous export leaves it out.
  PersonalText,
  /// Personal data that must also be valid for its VR, such as a date.
  PersonalValue,
  /// Numbers and listed terms cannot hold a name, so only these two kinds survive anonymization.
  Numbers,
  Terms,
};

struct Attribute {
  DcmTagKey tag;
  CopyRule rule;
  /// Written when the source gives nothing usable; if this is null, the attribute is left out.
  const char* fallback = nullptr;
  std::string_view terms = {};
};
using Attributes = std::initializer_list<Attribute>;

bool declaresUtf8(const Item& item) {
  DcmItem* declaring = &item.dcmtk();
  while (declaring->getParentItem() != nullptr) declaring = declaring->getParentItem();
  return text(*declaring, DCM_SpecificCharacterSet) == kUtf8;
}

bool isUsable(const Attribute& attribute, DcmItem& source, bool anonymous) {
  const std::string value = text(source, attribute.tag);
  const auto isTerm = [&](std::string_view part) { return isAmong(part, attribute.terms); };
  DcmElement* element = nullptr;
  if (value.empty() || source.findAndGetElement(attribute.tag, element).bad()) return false;
  switch (attribute.rule) {
    case CopyRule::PersonalText:
      return !anonymous;
    case CopyRule::PersonalValue:
      return !anonymous && element->checkValue().good() &&
             (attribute.terms.empty() || isTerm(value));
    case CopyRule::Numbers:
      return parseNumbers(value, "\\") && element->checkValue().good();
    case CopyRule::Terms:
      break;
  }
  return std::ranges::all_of(split(value, "\\"), isTerm);
}

void copy(DcmItem* source, const Item& to, bool anonymous, Attributes attributes) {
  for (const Attribute& attribute : attributes) {
    if (source != nullptr && isUsable(attribute, *source, anonymous)) {
      if (const auto converted = convertedText(*source, attribute.tag);
          converted && declaresUtf8(to)) {
        to.set(attribute.tag, printable(*converted));
      } else {
        source->findAndInsertCopyOfElement(attribute.tag, &to.dcmtk());
      }
    } else if (attribute.fallback != nullptr) {
      to.set(attribute.tag, attribute.fallback);
    }
  }
}

DcmItem* sourceOf(const Study& study) {
  return study.origin ? study.origin->attributes.get() : nullptr;
}

void copy(const Study& study, const Item& to, Attributes attributes) {
  copy(sourceOf(study), to, study.anonymous, attributes);
}

using enum CopyRule;

/// Chooses the export's character set: UTF-8, unless the source has text that cannot be converted.
/// That text is copied under the source's character set, so that it still names the same patient.
std::string characterSetFor(const Study& study) {
  DcmItem* source = sourceOf(study);
  if (source == nullptr || study.anonymous) return kUtf8;
  const bool converts = std::ranges::all_of(
      std::array{DCM_PatientName, DCM_PatientID, DCM_IssuerOfPatientID, DCM_StudyID,
                 DCM_StudyDescription, DCM_AccessionNumber, DCM_ReferringPhysicianName},
      [&](const DcmTagKey& tag) { return convertedText(*source, tag).has_value(); });
  return converts ? kUtf8 : text(*source, DCM_SpecificCharacterSet);
}

/// Sets text that Voxelsmith generated. Non-ASCII bytes become `?` unless the data set is UTF-8.
void setOwnText(const Item& data, const DcmTagKey& tag, std::string text) {
  if (!declaresUtf8(data))
    std::ranges::replace_if(
        text, [](char byte) { return (byte & 0x80) != 0; }, '?');
  data.set(tag, text);
}

void addPatientAndStudy(const Item& data, const Study& study) {
  copy(study, data,
       {{DCM_PatientName, PersonalText, ""},
        {DCM_PatientID, PersonalText, ""},
        {DCM_IssuerOfPatientID, PersonalText},
        {DCM_PatientBirthDate, PersonalValue, ""},
        {DCM_PatientSex, PersonalValue, "", "M,F,O"},
        {DCM_PatientAge, PersonalValue},
        {DCM_PatientSize, PersonalValue},
        {DCM_PatientWeight, PersonalValue},
        {DCM_StudyDate, PersonalValue, ""},
        {DCM_StudyTime, PersonalValue, ""},
        {DCM_StudyID, PersonalText, ""},
        {DCM_StudyDescription, PersonalText},
        {DCM_AccessionNumber, PersonalText, ""},
        {DCM_ReferringPhysicianName, PersonalText, ""},
        {DCM_PositionReferenceIndicator, PersonalText, ""}});
  data.set(DCM_StudyInstanceUID, study.uid);
  data.set(DCM_FrameOfReferenceUID, study.frameOfReference);
  if (!study.anonymous) return;
  // Archives merge patients whose IDs are equal, so each study gets one of its own.
  data.set(DCM_PatientName, "Anonymous^");
  data.set(DCM_PatientID, "ANON" + study.uid.substr(study.uid.size() - 12));
  if (study.hasBurntInText()) return;
  data.set(DCM_PatientIdentityRemoved, "YES");
  data.set(DCM_DeidentificationMethod, "Allow-list of attributes; pixels not cleaned");
}

/// Joins the source's description and the steps, keeping only the steps if both do not fit.
std::string seriesDescription(const OutputHeader& header) {
  constexpr std::size_t kMaxLength = 64;
  const std::string& source = header.info.description;
  if (header.steps.empty()) return source.empty() ? "Voxelsmith" : source;
  const std::string both = fmt::format("{}: {}", source, header.steps);
  return source.empty() || both.size() > kMaxLength ? header.steps : both;
}

void addCt(const Item& data, const Study& study) {
  data.set(DCM_SOPClassUID, UID_CTImageStorage);
  data.set(DCM_ImageType, R"(DERIVED\SECONDARY\AXIAL)");  // CT uses AXIAL for any cross-section
  copy(study, data, {{DCM_KVP, Numbers, ""}, {DCM_AcquisitionNumber, Numbers, ""}});
}

void addMr(const Item& data, const Study& study) {
  data.set(DCM_SOPClassUID, UID_MRImageStorage);
  data.set(DCM_ImageType, R"(DERIVED\SECONDARY\OTHER)");
  data.set(DCM_ScanOptions, "");
  copy(study, data,
       {{DCM_ScanningSequence, Terms, "RM", "SE,IR,GR,EP,RM"},
        {DCM_SequenceVariant, Terms, "NONE", "SK,MTC,SS,TRSS,SP,MP,OSP,NONE"},
        {DCM_MRAcquisitionType, Terms, "", "2D,3D"},
        {DCM_RepetitionTime, Numbers, ""},
        {DCM_EchoTime, Numbers, ""},
        {DCM_EchoTrainLength, Numbers, ""},
        {DCM_FlipAngle, Numbers},
        {DCM_MagneticFieldStrength, Numbers}});
  if (text(data.dcmtk(), DCM_ScanningSequence).find("IR") != std::string::npos)
    copy(study, data, {{DCM_InversionTime, Numbers, ""}});
}

bool isSuv(const OutputHeader& header) { return header.info.unit == kSuvUnit; }

/// An SUV is corrected for decay to the injection, unless its source names another moment.
void markAsSuv(const Item& data) {
  if (text(data.dcmtk(), DCM_DecayCorrection) == "START") return;
  data.set(DCM_DecayCorrection, "ADMIN");
  const std::string corrections = text(data.dcmtk(), DCM_CorrectedImage);
  if (corrections.find("DECY") == std::string::npos)
    data.set(DCM_CorrectedImage, (corrections.empty() ? "ATTN" : corrections) + "\\DECY");
}

/// Writes the unit and the corrections on which an SUV depends. What the source leaves unknown
/// stays unknown, because a default would give a wrong SUV to whoever opens the export.
void addPetQuantity(const Item& data, const OutputHeader& header) {
  DcmItem& source = *sourceOf(*header.study);
  copy(*header.study, data,
       {{DCM_Units, Terms, "NONE",
         "CNTS,NONE,CM2,CM2ML,PCNT,CPS,BQML,MGMINML,UMOLMINML,MLMING,MLG,1CM,UMOLML,PROPCNTS,"
         "PROPCPS,MLMINML,MLML,GML,STDDEV"},
        {DCM_SUVType, Terms, nullptr, "BSA,BW,LBM,LBMJAMES128,LBMJANMA,IBW"},
        // An anonymous export lacks the dose, so no SUV can depend on its decay correction.
        {DCM_DecayCorrection, Terms, header.study->anonymous ? "NONE" : "", "NONE,START,ADMIN"}});
  if (const auto quantity = quantityOfUnitCode(header.info.unit)) {
    data.set(DCM_Units, quantity->units);
    if (!quantity->suvType.empty()) data.set(DCM_SUVType, quantity->suvType);
  }
  // Readers take a missing SUVType for body weight, so values of an unknown type lose their unit.
  if (source.tagExistsWithValue(DCM_SUVType) && text(data.dcmtk(), DCM_SUVType).empty() &&
      text(data.dcmtk(), DCM_Units) != "BQML")
    data.set(DCM_Units, "NONE");
  if (text(source, DCM_DecayCorrected) == "YES" &&
      source.tagExistsWithValue(DCM_DecayCorrectionDateTime))
    data.set(DCM_DecayCorrection, "START");

  const std::string stated = text(source, DCM_CorrectedImage);
  constexpr std::string_view kKnown =
      "DECY,ATTN,SCAT,DTIM,MOTN,PMOT,CLN,RAN,RANSNG,RADL,DCAL,NORM,SLSENS";
  auto corrections = split(stated, "\\");
  std::erase_if(corrections, [&](auto term) { return !isAmong(term, kKnown); });
  data.set(DCM_CorrectedImage, fmt::format("{}", fmt::join(corrections, "\\")));
  if (lacksAttenuationCorrection(source) && !lacksAttenuationCorrection(data.dcmtk()))
    data.set(DCM_AttenuationCorrected, "NO");
  if (isSuv(header)) markAsSuv(data);
}

/// Philips' counts have a meaning only with their private scale factors.
void addPhilipsFactors(const Item& data, const ImageReference& image) {
  for (const auto& [key, element] :
       {std::pair{kPhilipsSuvFactor, Uint16{0x1000}}, {kPhilipsActivityFactor, Uint16{0x1009}}}) {
    const auto factor = image.pet.contains(key) ? parseDecimal(image.pet.at(key)) : std::nullopt;
    if (!factor) continue;
    data.dcmtk().putAndInsertString(DcmTag(0x7053, 0x0010, EVR_LO), kPhilipsPetCreator);
    data.dcmtk().putAndInsertString(DcmTag(0x7053, element, EVR_DS),
                                    fmt::format("{:.9g}", *factor).c_str());
  }
}

void addPet(const Item& data, const OutputHeader& header) {
  const Study& study = *header.study;
  data.set(DCM_SOPClassUID, UID_PositronEmissionTomographyImageStorage);
  data.set(DCM_ImageType, R"(DERIVED\PRIMARY)");  // DICOM PET forbids SECONDARY
  data.set(DCM_SeriesType, R"(STATIC\IMAGE)");
  for (const DcmTagKey& tag :
       {DCM_PatientOrientationCodeSequence, DCM_PatientGantryRelationshipCodeSequence,
        DCM_CollimatorType, DCM_RadiopharmaceuticalInformationSequence})
    data.set(tag, "");
  // Activities are decay-corrected to the series time, so the export keeps the source's time.
  copy(study, data,
       {{DCM_SeriesDate, PersonalValue},
        {DCM_SeriesTime, PersonalValue},
        {DCM_TimezoneOffsetFromUTC, PersonalValue},
        {DCM_CountsSource, Terms, "EMISSION", "EMISSION,TRANSMISSION"}});
  if (text(*sourceOf(study), DCM_SeriesType).starts_with("DYNAMIC")) {
    data.set(DCM_SeriesType, R"(DYNAMIC\IMAGE)");
    data.set(DCM_NumberOfTimeSlices, 1);
  }
  addPetQuantity(data, header);
  if (study.anonymous) return;
  for (DcmItem* tracer : itemsOf(*sourceOf(study), DCM_RadiopharmaceuticalInformationSequence)) {
    const Item own = data.append(DCM_RadiopharmaceuticalInformationSequence);
    own.set(DCM_RadionuclideCodeSequence, "");
    copy(tracer, own, study.anonymous,
         {{DCM_Radiopharmaceutical, PersonalText},
          {DCM_RadiopharmaceuticalStartTime, PersonalValue},
          {DCM_RadiopharmaceuticalStartDateTime, PersonalValue},
          {DCM_RadionuclideTotalDose, Numbers},
          {DCM_RadionuclideHalfLife, Numbers},
          {DCM_RadionuclidePositronFraction, Numbers}});
  }
}

}  // namespace

ImageKind imageKindOf(const OutputHeader& header) {
  DcmItem* source = sourceOf(*header.study);
  if (header.info.modality == "CT") return ImageKind::Ct;
  if (header.info.modality == "MR") return ImageKind::Mr;
  const bool pet = header.info.modality == "PT" && source != nullptr &&
                   (quantityOfUnitCode(header.info.unit) || source->tagExistsWithValue(DCM_Units));
  return pet ? ImageKind::Pet : ImageKind::Other;
}

std::string addSeries(const Item& data, const OutputHeader& header, std::string_view modality,
                      const std::string& description) {
  const Study& study = *header.study;
  if (const std::string characters = characterSetFor(study); !characters.empty())
    data.set(DCM_SpecificCharacterSet, characters);
  addPatientAndStudy(data, study);

  const std::tm now = fmt::localtime(std::time(nullptr));
  for (const DcmTagKey& tag : {DCM_SeriesDate, DCM_ContentDate})
    data.set(tag, fmt::format("{:%Y%m%d}", now));
  for (const DcmTagKey& tag : {DCM_SeriesTime, DCM_ContentTime})
    data.set(tag, fmt::format("{:%H%M%S}", now));
  std::string uid = newUid();
  data.set(DCM_SeriesInstanceUID, uid);
  const int sourceNumber = study.origin ? integer(*sourceOf(study), DCM_SeriesNumber, 0) : 0;
  data.set(DCM_SeriesNumber, (header.role == Role::Labels ? 2000 : 1000) +
                                 std::int64_t{sourceNumber % 1'000'000'000});
  data.set(DCM_Modality, modality);
  setOwnText(data, DCM_SeriesDescription,
             description.empty() ? seriesDescription(header) : description);
  setOwnText(data, DCM_DerivationDescription,
             header.steps.empty() ? "Exported by Voxelsmith" : "Voxelsmith: " + header.steps);
  data.set(DCM_Manufacturer, "Voxelsmith");
  data.set(DCM_ManufacturerModelName, "Voxelsmith");
  data.set(DCM_SoftwareVersions, VOXELSMITH_VERSION);
  copy(study, data, {{DCM_LossyImageCompression, Terms, "00", "00,01"}});
  return uid;
}

void addAcquisition(const Item& data, const OutputHeader& header, ImageKind kind) {
  const Study& study = *header.study;
  copy(study, data,
       {{DCM_Laterality, Terms, "", "R,L"}, {DCM_BurnedInAnnotation, Terms, nullptr, "YES,NO"}});
  if (kind != ImageKind::Pet)
    copy(study, data, {{DCM_PatientPosition, Terms, "", "HFP,HFS,HFDR,HFDL,FFDR,FFDL,FFP,FFS"}});
  switch (kind) {
    case ImageKind::Ct:
      return addCt(data, study);
    case ImageKind::Mr:
      return addMr(data, study);
    case ImageKind::Pet:
      return addPet(data, header);
    case ImageKind::Other:
      break;
  }
  data.set(DCM_SOPClassUID, UID_SecondaryCaptureImageStorage);
  data.set(DCM_ImageType, R"(DERIVED\SECONDARY)");
  data.set(DCM_ConversionType, "WSD");
  data.set(DCM_PatientOrientation, "");
}

void addPetTimes(const Item& data, const OutputHeader& header, int slice) {
  const Study& study = *header.study;
  const ImageReference& image = study.sourceImageOf(header.grid, slice);
  DcmItem own;
  for (const DcmTagKey& tag : {DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_FrameReferenceTime,
                               DCM_ActualFrameDuration, DCM_DecayFactor})
    own.putAndInsertString(tag, petAttribute(*study.origin, image, tag).c_str());
  // Write the decay-correction time, as the vendor tags that may determine it are not exported.
  const std::string start = startOfDecayCorrection(*study.origin, image);
  own.putAndInsertString(DCM_DecayCorrectionDateTime, start.c_str());
  const bool lacksStart = start.empty() && text(data.dcmtk(), DCM_DecayCorrection) == "START" &&
                          !isSuv(header) && !study.anonymous &&
                          own.tagExistsWithValue(DCM_AcquisitionTime) &&
                          text(own, DCM_AcquisitionTime) != text(data.dcmtk(), DCM_SeriesTime);
  copy(&own, data, study.anonymous,
       {{DCM_AcquisitionDate, PersonalValue, ""},
        {DCM_AcquisitionTime, PersonalValue, ""},
        {DCM_DecayCorrectionDateTime, PersonalValue},
        {DCM_FrameReferenceTime, Numbers, lacksStart ? "" : "0"},
        {DCM_ActualFrameDuration, Numbers, ""}});
  if (text(data.dcmtk(), DCM_DecayCorrection) != "NONE")
    copy(&own, data, study.anonymous, {{DCM_DecayFactor, Numbers, "1"}});
  if (header.info.unit == "CNTS" && !study.anonymous) addPhilipsFactors(data, image);
}

}  // namespace vxs::dicom
