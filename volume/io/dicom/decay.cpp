#include "volume/io/dicom/decay.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/chrono.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/pet_attributes.hpp"

namespace vxs::dicom {
namespace {

constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;

struct Timestamp {
  std::optional<int> day;  ///< Days since 1970, if the date is known.
  double seconds = 0;      ///< The seconds since that day's midnight.

  Timestamp operator+(double more) const { return {day, seconds + more}; }
  /// The difference in seconds. If a date is missing, the moments are taken to be within 12 hours.
  double operator-(const Timestamp& other) const {
    const double gap = seconds - other.seconds;
    return day && other.day ? gap + kDay * (*day - *other.day) : std::remainder(gap, kDay);
  }
};

/// Parses a DICOM date (`YYYYMMDD`, or empty) and time (`HHMMSS.F`, which may end after any part).
std::optional<Timestamp> parseTimestamp(std::string_view date, std::string time) {
  std::erase(time, ':');
  time = time.substr(0, time.find_first_of("+-"));
  if (time.empty()) return std::nullopt;
  if (time.size() < 6) time.resize(6, '0');
  const auto hours = parseInteger(time.substr(0, 2));
  const auto minutes = parseInteger(time.substr(2, 2));
  const auto seconds = parseNumber(time.substr(4));
  if (!hours || !minutes || !seconds) return std::nullopt;
  Timestamp moment{std::nullopt, static_cast<double>(3600 * *hours + 60 * *minutes) + *seconds};
  if (const auto digits = static_cast<int>(parseInteger(date).value_or(0));
      date.size() == 8 && digits > 0) {
    const std::chrono::sys_days day =
        std::chrono::year(digits / 10000) / (digits / 100 % 100) / (digits % 100);
    moment.day = static_cast<int>(day.time_since_epoch().count());
  }
  return moment;
}

/// Parses a trailing UTC offset, `+HHMM` or `-HHMM`, into seconds.
std::optional<double> zoneOf(std::string_view text) {
  const std::size_t sign = text.find_first_of("+-");
  const auto digits =
      sign == std::string_view::npos ? std::nullopt : parseInteger(text.substr(sign + 1, 4));
  if (!digits) return std::nullopt;
  const std::int64_t seconds = 3600 * (*digits / 100) + 60 * (*digits % 100);
  return static_cast<double>(text[sign] == '-' ? -seconds : seconds);
}

/// Works out the acquisition, injection and decay-correction times of one PET image.
class PetTimeline {
 public:
  PetTimeline(const Origin& origin, const ImageReference& image)
      : origin_(origin), data_(*origin.attributes), image_(image) {}

  double halfLife() const { return positiveSuvTag(tracerOf(origin_), DCM_RadionuclideHalfLife); }

  /// The time to which activities are decay-corrected; nothing if that is the injection time.
  std::optional<Timestamp> reference(std::set<std::string>& notices) const {
    const std::string correction = text(data_, DCM_DecayCorrection);
    const std::string corrected = text(data_, DCM_DecayCorrected);  // only an enhanced PET has it
    if (const auto stated = dateTime(own(DCM_DecayCorrectionDateTime));
        stated && corrected == "YES")
      return stated;
    if (corrected == "NO" || correction == "NONE") return meanOfFrame();
    if (correction == "START") return start(notices);
    if (correction == "ADMIN") return std::nullopt;
    throwMissingSuvTag(corrected == "YES" ? DCM_DecayCorrectionDateTime : DCM_DecayCorrection);
  }

  Timestamp start(std::set<std::string>& notices) const {
    const auto vendors = image_.pet.find(kVendorDecayDateTime);
    std::string stated = vendors != image_.pet.end() ? vendors->second : "";
    if (isMadeBy(data_, "voxelsmith")) stated = own(DCM_DecayCorrectionDateTime);
    if (const auto moment = dateTime(stated)) return *moment;

    // Later processing may have rewritten the time of the series, but not that of the acquisition.
    const auto series = parseTimestamp(text(data_, DCM_SeriesDate), text(data_, DCM_SeriesTime));
    if (series && own(DCM_AcquisitionTime).empty()) {
      notices.insert(
          "The scan has no acquisition time, so the time of its series was taken for its start.");
      return *series;
    }
    const Timestamp acquired = acquisition();
    if (series && std::abs(*series - acquired) < 1) return acquired;
    if (const double offset = seconds(DCM_FrameReferenceTime); offset >= 0) {
      // FrameReferenceTime runs from the scan's start to the frame's start on GE scanners, and to
      // the time of the frame's mean activity on others.
      if (isMadeBy(data_, "ge")) return acquired + -offset;
      if (seconds(DCM_ActualFrameDuration) > 0) return meanOfFrame() + -offset;
    }
    if (const Timestamp first = firstAcquisition();
        series && std::abs(std::remainder(*series - first, kDay)) < 1)
      return first;
    throwMissingSuvTag(seconds(DCM_FrameReferenceTime) >= 0 ? DCM_ActualFrameDuration
                                                            : DCM_FrameReferenceTime);
  }

  double secondsSinceInjection(Timestamp reference, std::set<std::string>& notices) const {
    DcmItem& tracer = tracerOf(origin_);
    auto injection = dateTime(text(tracer, DCM_RadiopharmaceuticalStartDateTime));
    if (!injection) injection = parseTimestamp({}, text(tracer, DCM_RadiopharmaceuticalStartTime));
    if (!injection) throwMissingSuvTag(DCM_RadiopharmaceuticalStartTime);

    const bool isDated = injection->day && reference.day;
    const double dated = reference - *injection;
    // Long-lived tracers are scanned for longer: Cu-64 at 48 hours is nearly four half-lives old.
    const bool isLongLived = halfLife() >= 11.5 * kHour;
    if (isDated && dated >= -kHour && dated < (isLongLived ? 6 : 2) * halfLife()) return dated;
    if (isLongLived) {
      throw Error(
          fmt::format("suv: the date of the injection, {}, is {}, and this tracer lives too long "
                      "to go by the time of day",
                      nameOf(DCM_RadiopharmaceuticalStartDateTime),
                      isDated ? fmt::format("{:.1f} days before the scan's", dated / kDay)
                              : "not given for it and the scan"));
    }

    // A dynamic scan may start before the injection.
    const double sameDay = reference.seconds - injection->seconds;
    const double days = std::floor((sameDay + kHour) / kDay);
    const double elapsed = sameDay - days * kDay;
    if (elapsed > (days < 0 ? 4 : 10) * halfLife())
      throwImplausibleInjectionTime(std::remainder(elapsed, kDay));
    if (isDated ? std::abs(dated - elapsed) > 1 : days != 0 || halfLife() > 3 * kHour) {
      notices.insert(
          fmt::format("The date of the injection is {}, so the injection was taken to lie within a "
                      "day before the scan.",
                      isDated ? "implausible" : "unknown"));
    }
    return elapsed;
  }

  /// Throws if a frame of a static scan ends before the injection by more than clock skew.
  void requireInjectionBeforeEnd(double elapsedAtReference, Timestamp reference) const {
    constexpr double kClockSkewSeconds = 600;
    if (elapsedAtReference >= -kClockSkewSeconds ||
        text(data_, DCM_SeriesType).starts_with("DYNAMIC") ||
        text(data_, DCM_ImageType).find("DYNAMIC") != std::string::npos)
      return;
    const Timestamp begin = own(DCM_AcquisitionTime).empty() ? reference : acquisition();
    const double toEnd = std::remainder(begin.seconds - reference.seconds, kDay) +
                         std::max(seconds(DCM_ActualFrameDuration), 0.0);
    if (elapsedAtReference + toEnd < -kClockSkewSeconds)
      throwImplausibleInjectionTime(elapsedAtReference);
  }

 private:
  [[noreturn]] void throwImplausibleInjectionTime(double elapsed) const {
    throw Error(
        fmt::format("suv: by {}, the injection was {:.0f} minutes {} the scan, which is "
                    "implausible for a half-life of {:.3g} minutes",
                    nameOf(DCM_RadiopharmaceuticalStartTime), std::abs(elapsed) / 60,
                    elapsed < 0 ? "after" : "before", halfLife() / 60));
  }

  std::string own(const DcmTagKey& tag) const { return petAttribute(origin_, image_, tag); }
  /// Reads an attribute given in milliseconds as seconds. The result is negative if it is absent.
  double seconds(const DcmTagKey& tag) const {
    return parseDecimal(own(tag)).value_or(-1000) / 1000;
  }

  /// Parses a DICOM date-time, and converts it to the scan's time zone.
  std::optional<Timestamp> dateTime(const std::string& dateTimeText) const {
    auto moment = dateTimeText.size() > 8
                      ? parseTimestamp(dateTimeText.substr(0, 8), dateTimeText.substr(8))
                      : std::nullopt;
    const auto zone = zoneOf(text(data_, DCM_TimezoneOffsetFromUTC));
    if (const auto stated = zoneOf(dateTimeText); moment && stated && zone)
      moment->seconds += *zone - *stated;
    return moment;
  }

  Timestamp acquisition() const {
    if (const auto ofFrame = dateTime(own(DCM_FrameAcquisitionDateTime))) return *ofFrame;
    auto moment = parseTimestamp(own(DCM_AcquisitionDate), own(DCM_AcquisitionTime));
    if (!moment) throwMissingSuvTag(DCM_AcquisitionTime);
    if (const auto series =
            parseTimestamp(text(data_, DCM_SeriesDate), text(data_, DCM_SeriesTime));
        series && !moment->day)
      return *series + (*moment - *series);
    return *moment;
  }

  Timestamp firstAcquisition() const {
    Timestamp first = acquisition();
    for (const ImageReference& image : origin_.images) {
      if (const Timestamp other = PetTimeline(origin_, image).acquisition(); other - first < 0)
        first = other;
    }
    return first;
  }

  /// The time at which the decaying activity equalled its mean over the frame.
  Timestamp meanOfFrame() const {
    if (const auto stated = dateTime(own(DCM_FrameReferenceDateTime))) return *stated;
    const double duration =
        std::max(seconds(DCM_ActualFrameDuration), seconds(DCM_FrameAcquisitionDuration));
    if (duration <= 0) throwMissingSuvTag(DCM_ActualFrameDuration);
    const double rate = std::numbers::ln2 / halfLife();
    return acquisition() + std::log(rate * duration / -std::expm1(-rate * duration)) / rate;
  }

  const Origin& origin_;
  DcmItem& data_;
  const ImageReference& image_;
};

}  // namespace

void throwMissingSuvTag(const DcmTagKey& tag) {
  throw Error(fmt::format("suv: the scan has no usable DICOM tag {}", nameOf(tag)));
}

double positiveSuvTag(DcmItem& item, const DcmTagKey& tag) {
  const double value = number(item, tag, 0);
  if (value <= 0) throwMissingSuvTag(tag);
  return value;
}

DcmItem& tracerOf(const Origin& origin) {
  const auto tracers = itemsOf(*origin.attributes, DCM_RadiopharmaceuticalInformationSequence);
  if (tracers.empty()) throwMissingSuvTag(DCM_RadiopharmaceuticalInformationSequence);
  return *tracers.front();
}

double remainingDoseFraction(const Origin& origin, const ImageReference& image,
                             std::set<std::string>& notices) {
  const PetTimeline timeline(origin, image);
  const auto reference = timeline.reference(notices);
  if (!reference) return 1;
  const double elapsed = timeline.secondsSinceInjection(*reference, notices);
  timeline.requireInjectionBeforeEnd(elapsed, *reference);
  return std::exp2(-elapsed / timeline.halfLife());
}

std::string startOfDecayCorrection(const Origin& origin, const ImageReference& image) {
  try {
    DcmItem& data = *origin.attributes;
    if (text(data, DCM_DecayCorrection) != "START" && text(data, DCM_DecayCorrected) != "YES")
      return {};
    std::set<std::string> ignoredNotices;
    const Timestamp start =
        PetTimeline(origin, image).reference(ignoredNotices).value_or(Timestamp{});
    if (!start.day || std::abs(start.seconds) > 100 * kDay) return {};
    const auto moment = std::chrono::days(*start.day) +
                        std::chrono::milliseconds(std::llround(1000 * start.seconds));
    const auto whole = std::chrono::floor<std::chrono::seconds>(moment);
    return fmt::format("{:%Y%m%d%H%M%S}.{:03}", fmt::gmtime(whole.count()),
                       (moment - whole).count());
  } catch (const Error&) {
    return {};  // the source's times are unusable, so the export omits this one
  }
}

}  // namespace vxs::dicom
