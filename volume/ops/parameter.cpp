#include "volume/ops/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "volume/core/error.hpp"
#include "volume/core/text.hpp"
#include "volume/io/classifier/classifier_file.hpp"
#include "volume/model/scan.hpp"
#include "volume/ops/expression.hpp"
#include "volume/ops/label_query.hpp"
#include "volume/ops/transform_argument.hpp"

namespace vxs {
namespace {

std::optional<Length> parseLength(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, LengthUnit>, 7> kSpellings{{
      {"nm", LengthUnit::Nanometres},
      {"cm", LengthUnit::Centimetres},
      {"mm", LengthUnit::Millimetres},
      {"um", LengthUnit::Micrometres},
      {"\u00B5m", LengthUnit::Micrometres},  // the micro sign
      {"\u03BCm", LengthUnit::Micrometres},  // the Greek letter mu
      {"vox", LengthUnit::Voxels},
  }};
  for (const auto& [spelling, unit] : kSpellings) {
    if (!text.ends_with(spelling)) continue;
    const auto amount = parseTypedNumber(text.substr(0, text.size() - spelling.size()));
    if (amount && *amount >= 0) return Length{*amount, unit};
  }
  return std::nullopt;
}

std::optional<Intensity> parseIntensity(std::string_view text) {
  const bool percent = text.ends_with('%');
  const auto amount = parseTypedNumber(text.substr(0, text.size() - (percent ? 1 : 0)));
  if (!amount) return std::nullopt;
  return Intensity{*amount, percent};
}

template <typename Parse>
auto parseList(std::string_view text, std::string_view separator, const Parse& parse) {
  using List = std::vector<typename decltype(parse(text))::value_type>;
  List list;
  for (const std::string_view token : split(text, separator)) {
    const auto parsed = parse(token);
    if (!parsed) return std::optional<List>();
    list.push_back(*parsed);
  }
  return std::optional(list);
}

std::optional<glm::dvec3> parsePoint(std::string_view text) {
  constexpr double kFarthest = 1e9;
  const auto ijk = parseList(text, ",", parseNumber).value_or(std::vector<double>{});
  if (ijk.size() != 3 ||
      std::ranges::any_of(ijk, [](double index) { return std::abs(index) > kFarthest; }))
    return std::nullopt;
  return glm::dvec3(ijk[0], ijk[1], ijk[2]);
}

/// Lower-cases and trims text, and turns typographic spaces and minus signs into ASCII.
std::string normalizeText(std::string_view text) {
  std::string plain = lowerCase(text);
  for (const auto& [typeset, ascii] :
       {std::pair<std::string_view, char>{"\u00A0", ' '}, {"\u202F", ' '}, {"\u2212", '-'}}) {
    for (std::size_t at = 0; (at = plain.find(typeset)) != std::string::npos;)
      plain.replace(at, typeset.size(), 1, ascii);
  }
  return std::string(trim(plain));
}

bool isAllowed(const Parameter& parameter, double number) {
  const ValueRange limits = parameter.limits.value_or(ValueRange{-HUGE_VAL, HUGE_VAL});
  return number >= limits.low && number <= limits.high &&
         (parameter.type != ParameterType::Count || isWhole(number));
}

std::optional<bool> parseFlag(std::string_view text) {
  if (text != "yes" && text != "no") return std::nullopt;
  return text == "yes";
}

std::optional<std::string> parseText(std::string_view text) {
  std::string plain(trim(printable(text)));  // trim last: control codes become spaces
  if (plain.empty() || plain.find('"') != std::string::npos) return std::nullopt;
  return plain;
}

/// Parses `r,g,b` from 0 to 255. If all three are at most 1, they are read as fractions of 255.
std::optional<Colour> parseColour(std::string_view text) {
  const auto rgb = parseNumbers(text, ",").value_or(std::vector<double>{});
  if (rgb.size() != 3 || std::ranges::min(rgb) < 0 || std::ranges::max(rgb) > 255)
    return std::nullopt;
  const double full = std::ranges::max(rgb) <= 1 ? 1 : 255;
  return colourFromUnitRgb(rgb[0] / full, rgb[1] / full, rgb[2] / full);
}

std::optional<std::string> parseImageNames(std::string_view text) {
  const std::vector<std::string_view> names = split(text, ",");
  if (!std::ranges::all_of(names, isImageName)) return std::nullopt;
  return fmt::format("{}", fmt::join(names, ","));
}

// An embedded file is written like a data URL, as `data:NAME;base64,CONTENTS`.
constexpr std::string_view kEmbeddedStart = "data:";
constexpr std::string_view kEmbeddedMiddle = ";base64,";

std::optional<ClassifierFile> parseClassifier(std::string_view text, const Path& folder) {
  const std::size_t middle = text.rfind(kEmbeddedMiddle);
  const bool isEmbedded = text.starts_with(kEmbeddedStart) && middle != std::string_view::npos;
  const auto name = parseText(
      isEmbedded ? text.substr(kEmbeddedStart.size(), middle - kEmbeddedStart.size()) : text);
  if (!name) return std::nullopt;
  try {
    return ClassifierFile{
        *name,
        std::make_shared<const Classifier>(
            isEmbedded ? classifierFromBase64(text.substr(middle + kEmbeddedMiddle.size()), *name)
                       : readClassifier(folder / *name)),
        isEmbedded ? Path() : folder / *name};
  } catch (const FileError& error) {
    throw UsageError(error.what());
  }
}

bool listsDecimals(ParameterType type) {
  using enum ParameterType;
  return type == Sides || type == Rgb || type == Point || type == Seed || type == PointList ||
         type == Vector;
}

struct Formatter {
  Files files = Files::Named;

  std::string operator()(const ClassifierFile& file) const {
    if (files == Files::Named) return (*this)(file.name);
    return fmt::format("\"{}{}{}{}\"", kEmbeddedStart, file.name, kEmbeddedMiddle,
                       base64Of(*file.classifier));
  }
  std::string operator()(const TransformFile& file) const {
    return files == Files::Named ? (*this)(file.name) : fmt::format("\"{}\"", embeddedTextOf(file));
  }
  std::string operator()(std::monostate /*absent*/) const { return {}; }
  std::string operator()(const Length& length) const {
    return fmt::format("{}{}", length.amount, nameOf(length.unit));
  }
  std::string operator()(const Intensity& intensity) const {
    return fmt::format("{}{}", intensity.amount, intensity.percent ? "%" : "");
  }
  std::string operator()(Level label) const { return std::to_string(label); }
  std::string operator()(bool flag) const { return flag ? "yes" : "no"; }
  std::string operator()(const std::string& text) const {
    return text.find_first_of(" #=") == std::string::npos ? text : fmt::format("\"{}\"", text);
  }
  std::string operator()(const LabelQuery& query) const { return (*this)(query.text); }
  std::string operator()(double number) const { return fmt::format("{}", number); }
  std::string operator()(const glm::dvec3& point) const {
    return fmt::format("{},{},{}", point.x, point.y, point.z);
  }
  template <typename Element>
  std::string operator()(const std::vector<Element>& list) const {
    std::string text;
    for (const Element& element : list) {
      if (!text.empty()) text += std::is_same_v<Element, glm::dvec3> ? ';' : ',';
      text += (*this)(element);
    }
    return text;
  }
  std::string operator()(const Colour& colour) const {
    const double full = std::ranges::max(colour) <= 1 ? 255 : 1;
    return fmt::format("{:g},{:g},{:g}", colour[0] / full, colour[1] / full, colour[2] / full);
  }
};

}  // namespace

std::string_view nameOf(LengthUnit unit) {
  constexpr std::array<std::string_view, 5> kNames{"mm", "um", "vox", "nm", "cm"};
  return kNames.at(static_cast<std::size_t>(unit));
}

std::string_view nameOf(ParameterType type) {
  constexpr std::array<std::string_view, 21> kNames{
      "length", "lengths",    "intensity", "number", "count", "label", "labels",
      "yes|no", "choice",     "text",      "r,g,b",  "point", "point", "points",
      "image",  "expression", "images",    "image",  "file",  "file",  "x,y,z"};
  return kNames.at(static_cast<std::size_t>(type));
}

std::optional<double> Length::inMillimetres() const {
  switch (unit) {
    case LengthUnit::Nanometres:
      return amount / 1e6;
    case LengthUnit::Micrometres:
      return amount / 1e3;
    case LengthUnit::Millimetres:
      return amount;
    case LengthUnit::Centimetres:
      return amount * 10;
    case LengthUnit::Voxels:
      break;
  }
  return std::nullopt;
}

glm::dvec3 Length::inVoxels(const Grid& grid) const {
  const auto millimetres = inMillimetres();
  return millimetres ? *millimetres / grid.spacing : glm::dvec3(amount);
}

std::optional<Lengths> parseLengths(std::string_view text) {
  const auto last = parseLength(split(text, ",").back());
  const auto lengths = parseList(text, ",", [&](std::string_view token) {
    const auto bare = parseNumber(token);
    return bare && *bare >= 0 && last ? Length{*bare, last->unit} : parseLength(token);
  });
  return lengths && (lengths->size() == 1 || lengths->size() == 3) ? lengths : std::nullopt;
}

glm::dvec3 inVoxels(const Lengths& lengths, const Grid& grid) {
  const auto along = [&](int axis) {
    return lengths[lengths.size() == 1 ? 0 : axis].inVoxels(grid)[axis];
  };
  return {along(0), along(1), along(2)};
}

Argument parseArgument(const Parameter& parameter, std::string_view text,
                       const FileContext& files) {
  const auto require = [&](const auto& parsed, std::string_view expected) -> Argument {
    if (parsed) return *parsed;
    throw UsageError(fmt::format(
        "{}={}: expected {}{}", parameter.name, printable(text), expected,
        listsDecimals(parameter.type) && text.find(',') != std::string_view::npos ? kCommaAdvice
                                                                                  : ""));
  };
  std::string lower = normalizeText(text);
  switch (parameter.type) {
    case ParameterType::Length:
      return require(parseLength(lower),
                     "a length of 0 or more with its unit (nm, um, mm, cm or vox), such as 1.5mm");
    case ParameterType::Sides:
      return require(parseLengths(lower),
                     "one length or three, with a unit (nm, um, mm, cm or vox), such as 1,1,2.5mm");
    case ParameterType::Intensity: {
      if (parameter.mayBeAuto && lower == "auto") return {};
      const auto intensity = parseIntensity(lower);
      return require(
          intensity && isAllowed(parameter, intensity->amount) ? intensity : std::nullopt,
          parameter.mayBeAuto ? "a number of 0 or more, or auto"
                              : "a number such as -950.5, or a share such as 40%");
    }
    case ParameterType::Number:
    case ParameterType::Count: {
      const auto number = parseTypedNumber(lower);
      const auto [low, high] = parameter.limits.value();
      return require(
          number && isAllowed(parameter, *number) ? number : std::nullopt,
          fmt::format("a {}number from {:g} to {:g}",
                      parameter.type == ParameterType::Count ? "whole " : "", low, high));
    }
    case ParameterType::Label:
      return require(parseLabels(text, parameter),
                     fmt::format("a label's name, or its number from {} to 4294967295",
                                 parameter.limits ? 0 : 1));
    case ParameterType::Labels:
      return require(
          parseLabels(text, parameter),
          "labels from 1 to 4294967295 or their names, such as 1,2 or 1-5 or Liver or all");
    case ParameterType::Classifier:
      return require(parseClassifier(trim(text), files.folder),
                     "the path of a classifier, with no double quote in it");
    case ParameterType::Transform:
      return parseTransformFile(
          std::get<std::string>(
              require(parseText(text), "the path of a transform, with no double quote in it")),
          files);
    case ParameterType::Vector:
      return require(parsePoint(lower), "three numbers such as 0,-2.5,10");
    case ParameterType::Images:
      return require(parseImageNames(text), "the names of images, such as pet or t1,t2");
    case ParameterType::NewImage:
    case ParameterType::Image:
      return require(
          isImageName(trim(text)) ? std::optional(std::string(trim(text))) : std::nullopt,
          "an image's name of letters, digits and _, such as pet");
    case ParameterType::Expression:
      compileExpression(text);
      return require(parseText(text), "an expression such as \"after - scan\"");
    case ParameterType::Choice:
      if (std::ranges::count(parameter.choices, lower) > 0) return lower;
      throw UsageError(fmt::format("{}={}: unknown value; {}", parameter.name, printable(text),
                                   suggest(lower, parameter.choices)));
    case ParameterType::Point:
    case ParameterType::Seed:
      return require(parsePoint(lower), "a point i,j,k such as 120,96.5,40");
    case ParameterType::PointList:
      return require(parseList(lower, ";", parsePoint), "points such as 10,20,5;14,22,5");
    case ParameterType::Text:
      return require(parseText(text), "some text, with no double quote inside it");
    case ParameterType::Rgb:
      return require(parseColour(lower),
                     "red, green and blue from 0 to 255, or from 0 to 1, such as 255,200,0");
    case ParameterType::Flag:
      break;
  }
  return require(parseFlag(lower), "yes or no");
}

std::string formatArgument(const Argument& argument, Files files) {
  return std::visit(Formatter{files}, argument);
}

}  // namespace vxs
