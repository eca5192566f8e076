#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/core.h>

#include <dcmtk/dcmdata/dcvrdt.h>
#include <algorithm>
#include <chrono>

#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/frames.hpp"

namespace vxs::dicom {
namespace {

constexpr PrivateTag kGeComponent{"ge", "GEMS_PARM_01", 0x0043, 0x2F, EVR_SS};
constexpr std::array kBValues{PrivateTag{"siemens", "SIEMENS MR HEADER", 0x0019, 0x0C, EVR_IS},
                              PrivateTag{"philips", "Philips Imaging DD 001", 0x2001, 0x03, EVR_FL},
                              PrivateTag{"ge", "GEMS_PARM_01", 0x0043, 0x39, EVR_IS},
                              PrivateTag{"uih", "Image Private Header", 0x0065, 0x09, EVR_FD}};
constexpr std::array kGradients{PrivateTag{"siemens", "SIEMENS MR HEADER", 0x0019, 0x0E, EVR_FD},
                                PrivateTag{"uih", "Image Private Header", 0x0065, 0x37, EVR_FD}};
/// Private tags for the diffusion gradient's x component. The next two elements hold y and z.
constexpr std::array kGradientsInParts{
    PrivateTag{"philips", "Philips MR Imaging DD 001", 0x2005, 0xB0, EVR_FL},
    PrivateTag{"ge", "GEMS_ACQU_01", 0x0019, 0xBB, EVR_DS}};

std::vector<double> privateNumbers(DcmItem& data, const PrivateTag& tag) {
  return parseNumbers(text(data, tag), "\\").value_or(std::vector<double>{});
}

/// Returns a code for an MR image's component: 0 for magnitude, others for phase, water, fat etc.
double componentOf(DcmItem& data, const Frame& frame) {
  constexpr std::string_view kKinds =
      "P,PHASE,R,REAL,I,IMAGINARY,W,WATER,F,FAT,IP,IN_PHASE,OP,OPP_PHASE,OUT_OF_PHASE";
  DcmItem& own = frame.group(DCM_MRImageFrameTypeSequence);
  const std::string words =
      fmt::format("{} {} {}", text(own, DCM_ImageType), text(own, DCM_FrameType),
                  text(own, DCM_ComplexImageComponent));
  const auto kinds = split(kKinds, ",");
  const auto found = std::ranges::find_first_of(kinds, split(words, "\\ "));
  return text(data, DCM_Modality) == "MR" && found != kinds.end()
             ? static_cast<double>(found - kinds.begin()) + 1
             : 0;
}

Repetition repetitionOf(DcmItem& data, const Frame& frame) {
  DcmItem& content = frame.group(DCM_FrameContentSequence);
  return {
      componentOf(data, frame),
      number(data, DCM_EchoNumbers, 0),
      number(frame.group(DCM_MREchoSequence), DCM_EffectiveEchoTime, number(data, DCM_EchoTime, 0)),
      number(content, DCM_TemporalPositionIndex, number(data, DCM_TemporalPositionIdentifier, 0)),
      number(data, DCM_AcquisitionNumber, 0),
      number(frame.group(DCM_CardiacSynchronizationSequence), DCM_NominalCardiacTriggerDelayTime,
             number(data, DCM_TriggerTime, number(data, DCM_FrameReferenceTime, 0))),
      number(data, DCM_AcquisitionDate, 0) * 1e6 + number(data, DCM_AcquisitionTime, 0)};
}

/// Converts a DICOM date and time, whose date may be missing, to seconds.
std::optional<double> secondsOfDateTime(const std::string& date, const std::string& time) {
  OFDateTime moment;
  if (time.empty() ||
      DcmDateTime::getOFDateTimeFromString((date.empty() ? "19700101" : date) + time, moment).bad())
    return std::nullopt;
  using namespace std::chrono;
  const OFDate& day = moment.getDate();
  const sys_days days = year(static_cast<int>(day.getYear())) / month(day.getMonth()) /
                        static_cast<int>(day.getDay());
  return duration<double>(days.time_since_epoch()).count() +
         moment.getTime().getTimeInSeconds(false, false);
}

decltype(Image::clocks) clocksOf(DcmItem& data, const Frame& frame) {
  const auto inSeconds = [](const std::vector<double>& ms) {
    return ms.empty() ? std::nullopt : std::optional(ms[0] / 1e3);
  };
  const std::string own = text(frame.group(DCM_FrameContentSequence), DCM_FrameAcquisitionDateTime);
  const auto delay = numbers(frame.group(DCM_CardiacSynchronizationSequence),
                             DCM_NominalCardiacTriggerDelayTime, 1);
  constexpr std::size_t kDateDigits = 8;
  return {inSeconds(numbers(data, DCM_FrameReferenceTime, 1)),
          own.size() > kDateDigits
              ? secondsOfDateTime(own.substr(0, kDateDigits), own.substr(kDateDigits))
              : secondsOfDateTime(text(data, DCM_AcquisitionDate), text(data, DCM_AcquisitionTime)),
          inSeconds(delay.empty() ? numbers(data, DCM_TriggerTime, 1) : delay)};
}

double bValueOf(DcmItem& data, DcmItem& diffusion) {
  constexpr double kGeOffset = 1e9;  // GE adds this offset to some b-values
  std::vector<double> found = numbers(diffusion, DCM_DiffusionBValue, 1);
  for (const PrivateTag& tag : kBValues) {
    if (found.empty()) found = privateNumbers(data, tag);
  }
  return found.empty() ? 0 : std::fmod(found[0], kGeOffset);
}

/// The diffusion gradient's direction, scaled and rounded so that it is equal on all slices.
glm::dvec3 gradientOf(DcmItem& data, DcmItem& diffusion) {
  const auto own = itemsOf(diffusion, DCM_DiffusionGradientDirectionSequence);
  std::vector<double> found =
      numbers(own.empty() ? diffusion : *own.front(), DCM_DiffusionGradientOrientation, 3);
  for (const PrivateTag& tag : kGradients) {
    if (found.empty()) found = privateNumbers(data, tag);
  }
  for (PrivateTag tag : kGradientsInParts) {
    for (int axis = 0; axis < 3 && found.size() < 3; ++axis, ++tag.element)
      std::ranges::copy(privateNumbers(data, tag), std::back_inserter(found));
  }
  found.resize(3);
  return glm::round(1000.0 * glm::dvec3(found[0], found[1], found[2]));
}

}  // namespace

void readContrast(DcmItem& data, const Frame& frame, Image& image) {
  const Repetition& repetition = image.repetition = repetitionOf(data, frame);
  image.clocks = clocksOf(data, frame);
  DcmItem& content = frame.group(DCM_FrameContentSequence);
  image.dimensionIndices =
      parseNumbers(text(content, DCM_DimensionIndexValues), "\\").value_or(std::vector<double>{});

  const bool isMr = text(data, DCM_Modality) == "MR";
  DcmItem& diffusion = frame.group(DCM_MRDiffusionSequence);
  const double b = isMr ? bValueOf(data, diffusion) : 0;
  const glm::dvec3 gradient = b > 0 ? gradientOf(data, diffusion) : glm::dvec3(0);
  const std::vector<double> geComponent =
      isMr ? privateNumbers(data, kGeComponent) : std::vector<double>{};
  image.contrast = {
      repetition[0] == 0 && !geComponent.empty() ? geComponent[0] : repetition[0],
      repetition[1],
      repetition[2],
      b,
      gradient.x,
      gradient.y,
      gradient.z,
      number(frame.group(DCM_CardiacSynchronizationSequence), DCM_NominalPercentageOfCardiacPhase,
             0),
      number(frame.group(DCM_RespiratorySynchronizationSequence),
             DCM_NominalPercentageOfRespiratoryPhase, 0),
      number(frame.group(DCM_MRModifierSequence), DCM_InversionTimes,
             number(data, DCM_InversionTime, 0)),
      number(frame.group(DCM_MRTimingAndRelatedParametersSequence), DCM_FlipAngle, 0)};
}

}  // namespace vxs::dicom
