#pragma once

#include <array>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "volume/core/grid.hpp"
#include "volume/core/labels.hpp"

namespace vxs {

enum class LengthUnit { Millimetres, Micrometres, Voxels, Nanometres, Centimetres };
inline constexpr std::array kLengthUnits{LengthUnit::Millimetres, LengthUnit::Micrometres,
                                         LengthUnit::Voxels, LengthUnit::Nanometres,
                                         LengthUnit::Centimetres};
/// `mm`, `um`, `vox`, `nm` or `cm`.
std::string_view nameOf(LengthUnit unit);

struct Length {
  double amount = 0;
  LengthUnit unit = LengthUnit::Voxels;

  /// Nothing for a length in voxels.
  std::optional<double> inMillimetres() const;

  /// The length over each axis's spacing, unrounded.
  glm::dvec3 inVoxels(const Grid& grid) const;
  /// The spacing in this length's unit.
  glm::dvec3 unitsPerVoxel(const Grid& grid) const { return 1.0 / Length{1, unit}.inVoxels(grid); }
  friend bool operator==(const Length&, const Length&) = default;
};

/// One for all axes, or one for each.
using Lengths = std::vector<Length>;
glm::dvec3 inVoxels(const Lengths& lengths, const Grid& grid);
/// One length or three, such as `0.5mm` or `1,1,2.5mm`. The last unit stands for those left out.
std::optional<Lengths> parseLengths(std::string_view text);

/// A real value, or a percentage of the greatest one present.
struct Intensity {
  double amount = 0;
  bool percent = false;

  friend bool operator==(const Intensity&, const Intensity&) = default;
};

using LabelList = std::vector<Level>;

using Points = std::vector<glm::dvec3>;

/// A seed is a point that must lie in the volume.
enum class ParameterType {
  Length,
  Sides,
  Intensity,
  Number,
  Count,
  Label,
  Labels,
  Flag,
  Choice,
  Text,
  Rgb,
  Point,
  Seed,
  PointList
};

/// `length`, `intensity` and so on.
std::string_view nameOf(ParameterType type);

/// The value of a parameter, by its type. `std::monostate` is an optional one that was left out.
using Argument = std::variant<std::monostate, Length, Lengths, Intensity, double, Level, LabelList,
                              bool, std::string, Colour, glm::dvec3, Points>;

/// One `key=value` of an operation. Panels, help texts and the parser are all derived from this.
struct Parameter {
  std::string name;
  std::string help;
  ParameterType type = ParameterType::Length;
  Argument fallback = {};  ///< What a step that leaves it out gets.
  /// For a length: where its slider ends and how it moves, in voxels. Any other can be typed.
  double sliderEnd = 0;
  double sliderStep = 0;
  /// For an intensity: whether a new step in the window starts with it set.
  bool startsSet = false;
  bool mayBeAuto = false;  ///< Whether the word `auto` stands for leaving it out.
  bool required = false;
  /// For a number, a count or an intensity; a label's also let it be 0.
  std::optional<ValueRange> limits = {};
  std::vector<std::string> choices = {};
};

/// Throws a `UsageError` that names the parameter and says what it takes.
Argument parseArgument(const Parameter& parameter, std::string_view text);
/// The text that parses to `argument` exactly.
std::string formatArgument(const Argument& argument);

}  // namespace vxs
