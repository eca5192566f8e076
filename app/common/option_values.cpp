#include "app/common/option_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "gl/scene/camera.hpp"
#include "gl/scene/picture_limits.hpp"
#include "volume/core/orientation.hpp"
#include "volume/core/text.hpp"
#include "volume/ops/label_query.hpp"
#include "volume/ops/parameter.hpp"
#include "volume/pipeline/job_spec.hpp"

namespace vxs::app {
namespace {

[[noreturn]] void reject(std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("expected {}, found '{}'", expected, printable(text)));
}

[[noreturn]] void rejectList(std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("expected {}, found '{}'{}", expected, printable(text),
                               text.find(',') != std::string_view::npos ? kCommaAdvice : ""));
}

std::vector<double> parseList(std::string_view text, std::string_view separators, std::size_t count,
                              std::string_view expected) {
  auto numbers = parseNumbers(text, separators).value_or(std::vector<double>{});
  if (numbers.size() != count) rejectList(text, expected);
  return numbers;
}

std::vector<int> parseSides(std::string_view text, std::size_t count, int longest,
                            std::string_view example) {
  std::vector<int> sides;
  for (const std::string_view token : split(text, "xX")) {
    const std::int64_t side = parseInteger(token).value_or(0);
    sides.push_back(side >= 1 && side <= longest ? static_cast<int>(side) : 0);
  }
  if (sides.size() != count || std::ranges::count(sides, 0) > 0) {
    reject(text, fmt::format("a size such as {}, each side from 1 to {}", example, longest));
  }
  return sides;
}

}  // namespace

Int3 parseVolumeSize(std::string_view text) {
  const auto sides = parseSides(text, 3, kMaxSide, "512x512x140");
  return {sides[0], sides[1], sides[2]};
}

glm::ivec2 parsePictureSize(std::string_view text) {
  const auto sides = parseSides(text, 2, gl::kMaxPictureSide, "1920x1080");
  if (!gl::isPictureSize({sides[0], sides[1]}))
    reject(text, fmt::format("at most {} million pixels", gl::kMaxPicturePixels / 1'000'000));
  return {sides[0], sides[1]};
}

glm::dvec3 parseSpacing(std::string_view text) {
  const std::string lower = lowerCase(text);
  const auto withUnit = parseLengths(lower);
  const Lengths lengths = withUnit ? *withUnit : parseLengths(lower + "mm").value_or(Lengths{{}});
  glm::dvec3 mm;
  for (int axis = 0; axis < 3; ++axis)
    mm[axis] = lengths[lengths.size() == 1 ? 0 : axis].inMillimetres().value_or(0);
  if (smallestOf(mm) < kFinestSpacingMm || largestOf(mm) > kCoarsestSpacingMm) {
    rejectList(
        text,
        fmt::format("one length or three, such as 12um or 0.5,0.5,1.25, each from {:g} to {:g} mm",
                    kFinestSpacingMm, kCoarsestSpacingMm));
  }
  return mm;
}

glm::dmat3 parseOrientation(std::string_view text) {
  const auto direction = directionFromLetters(text);
  if (!direction) reject(text, "three letters such as LPS, one each of L or R, P or A, and S or I");
  return *direction;
}

int parseRounds(std::string_view text) {
  const std::int64_t rounds = parseInteger(text).value_or(-1);
  if (rounds < 0 || rounds > kMostSmoothingRounds)
    reject(text, fmt::format("a number from 0 to {}", kMostSmoothingRounds));
  return static_cast<int>(rounds);
}

double parseShare(std::string_view text) {
  const bool percent = text.ends_with('%');
  const double share =
      parseTypedNumber(text.substr(0, text.size() - (percent ? 1 : 0))).value_or(0) /
      (percent ? 100 : 1);
  if (share <= 0 || share > 1) reject(text, "a share above 0 and up to 1, such as 0.25 or 25%");
  return share;
}

ValueRange parseWindow(std::string_view text) {
  const auto ends = parseNumbers(text, ",").value_or(std::vector<double>{});
  if (ends.size() != 2 || ends[0] >= ends[1])
    rejectList(text, "a low and a higher value such as -160,240");
  return {ends[0], ends[1]};
}

double parseValue(std::string_view text) {
  const auto number = parseTypedNumber(text);
  if (!number) reject(text, "a number");
  return *number;
}

std::function<double(std::string_view)> numberFrom(double least, double most) {
  return [=](std::string_view text) {
    const double number = parseTypedNumber(text).value_or(-HUGE_VAL);
    if (number < least || number > most)
      reject(text, fmt::format("a number from {:g} to {:g}", least, most));
    return number;
  };
}

std::function<int(std::string_view)> countUpTo(int most) {
  return [=](std::string_view text) {
    const std::int64_t count = parseInteger(text).value_or(0);
    if (count < 1 || count > most) reject(text, fmt::format("a whole number from 1 to {}", most));
    return static_cast<int>(count);
  };
}

glm::dvec2 parseAngles(std::string_view text) {
  const auto degrees = parseList(text, ",", 2, "two angles in degrees such as 30,15");
  return {degrees[0], degrees[1]};
}

glm::dvec3 parseIndex(std::string_view text) {
  const auto index = parseList(text, ",", 3, "a voxel such as 120,96,40");
  return {index[0], index[1], index[2]};
}

Box parseCorners(std::string_view text) {
  constexpr std::string_view kExpected = "a first and a last voxel such as 0,0,20:255,127,90";
  const auto ends = parseList(text, ",:", 6, kExpected);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [first, last] = std::pair{ends[axis], ends[axis + 3]};
    if (!isWhole(first) || !isWhole(last) || first < 0 || last < first || last > kMaxSide)
      reject(text, kExpected);
  }
  const Int3 origin = toInt3({ends[0], ends[1], ends[2]});
  return {origin, toInt3({ends[3] + 1, ends[4] + 1, ends[5] + 1}) - origin};
}

glm::dvec3 parseDirection(std::string_view text) {
  constexpr std::string_view kExpected =
      "a side such as anterior or left, or a vector such as 1,-1,0";
  if (const auto* side = std::ranges::find(gl::kSideNames, lowerCase(text));
      side != gl::kSideNames.end())
    return gl::axesFrom(static_cast<gl::Side>(side - gl::kSideNames.begin())).towardsViewer();
  const auto parts = parseList(text, ",", 3, kExpected);
  const glm::dvec3 vector(parts[0], parts[1], parts[2]);
  if (!std::isnormal(glm::dot(vector, vector))) reject(text, kExpected);
  return glm::normalize(vector);
}

std::vector<std::pair<std::string, double>> parseLabelOpacities(std::string_view text) {
  constexpr std::string_view kExpected = "labels with opacities from 0 to 1, such as 1=0.3,Liver=0";
  std::vector<std::pair<std::string, double>> opacities;
  for (const std::string_view entry : split(text, ",")) {
    const std::vector<std::string_view> parts = split(entry, "=");
    const double opacity = parts.size() == 2 ? parseTypedNumber(parts[1]).value_or(-1) : -1;
    if (opacity < 0 || opacity > 1 ||
        !parseLabels(parts[0], {.name = {}, .help = {}, .type = ParameterType::Labels}))
      reject(entry, kExpected);
    opacities.emplace_back(parts[0], opacity);
  }
  return opacities;
}

std::pair<std::string, std::string> parseLabelPreset(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals >= text.size() - 1 ||
      (text.rfind('=') != equals && text.find(',', equals) < text.rfind('=')) ||
      !parseLabels(text.substr(0, equals), {.name = {}, .help = {}, .type = ParameterType::Labels}))
    reject(text,
           "labels and one preset (repeat the option for more), such as Liver=ct-soft-tissue or "
           "2=none");
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

Markup parseMarkup(Markup::Kind kind, std::string_view text) {
  Markup markup{kind, {}, {}};
  std::string_view voxels = text;
  if (kind == Markup::Kind::Text) {
    voxels = text.substr(0, text.find(':'));
    markup.name = text.substr(std::min(voxels.size() + 1, text.size()));
    if (markup.name.empty()) reject(text, "a voxel and words, such as 120,96,40:Lesion");
  }
  for (const std::string_view voxel : split(voxels, ":;"))
    markup.points.push_back(parseIndex(voxel));
  if (markup.points.size() < markup.requiredPoints() ||
      (kind != Markup::Kind::Curve && markup.points.size() > markup.requiredPoints()))
    reject(text, kind == Markup::Kind::Curve ? "two or more voxels such as 10,20,5:40,25,5:60,50,9"
                                             : "two voxels such as 10,20,5:40,25,5");
  return markup;
}

std::uint64_t parseByteCount(std::string_view text) {
  const std::int64_t bytes = parseInteger(text).value_or(-1);
  if (bytes < 0) reject(text, "a number of bytes");
  return bytes;
}

std::uint64_t parseMemorySize(std::string_view text) {
  constexpr std::string_view kPrefixes = "kmgt";
  constexpr double kMost = 1e18;
  const std::string lower = lowerCase(text);
  const std::size_t at = std::min(lower.find_first_of(kPrefixes), lower.size());
  const std::string_view ending = std::string_view(lower).substr(std::min(at + 1, lower.size()));
  double bytes = parseNumber(trim(lower.substr(0, at))).value_or(0);
  if (at < lower.size())
    bytes *= std::pow(ending == "b" ? 1000 : 1024, kPrefixes.find(lower[at]) + 1);
  if (bytes < 1 || bytes > kMost || (!ending.empty() && ending != "b" && ending != "ib"))
    reject(text, "a size such as 512M or 8G");
  return static_cast<std::uint64_t>(bytes);
}

VolumeChoice parseVolumeChoice(std::string_view text) {
  if (lowerCase(text) == "largest") return LargestVolume{};
  const std::int64_t number = parseInteger(text).value_or(0);
  if (number < 1) reject(text, "a number from 1, or 'largest'");
  return static_cast<std::size_t>(number);
}

}  // namespace vxs::app
