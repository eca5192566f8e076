#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "volume/core/grid.hpp"
#include "volume/model/classifier.hpp"
#include "volume/model/labels.hpp"
#include "volume/model/transform.hpp"

namespace vxs {

enum class LengthUnit { Millimetres, Micrometres, Voxels, Nanometres, Centimetres };
inline constexpr std::array kLengthUnits{LengthUnit::Millimetres, LengthUnit::Micrometres,
                                         LengthUnit::Voxels, LengthUnit::Nanometres,
                                         LengthUnit::Centimetres};
/// Returns the unit's symbol: `mm`, `um`, `vox`, `nm` or `cm`.
std::string_view nameOf(LengthUnit unit);

struct Length {
  double amount = 0;
  LengthUnit unit = LengthUnit::Voxels;

  /// Returns nullopt for a length that is given in voxels.
  std::optional<double> inMillimetres() const;

  /// Converts the length to voxels along each axis, without rounding.
  glm::dvec3 inVoxels(const Grid& grid) const;
  /// Returns the grid's voxel spacing, expressed in this length's unit.
  glm::dvec3 unitsPerVoxel(const Grid& grid) const { return 1.0 / Length{1, unit}.inVoxels(grid); }
  friend bool operator==(const Length&, const Length&) = default;
};

/// Either one length that applies to all axes, or three lengths, one per axis.
using Lengths = std::vector<Length>;
glm::dvec3 inVoxels(const Lengths& lengths, const Grid& grid);
/// Parses one length or three, such as `0.5mm` or `1,1,2.5mm`. Bare numbers take the last unit.
std::optional<Lengths> parseLengths(std::string_view text);

/// An intensity in real units, or a percentage of the maximum value in the volume.
struct Intensity {
  double amount = 0;
  bool percent = false;

  friend bool operator==(const Intensity&, const Intensity&) = default;
};

/// Labels that are given by name, as a range, as `all`, or by a number past 16 bits. They become a
/// `LabelList` when the step runs. See `resolveLabels`.
struct LabelQuery {
  std::string text;

  friend bool operator==(const LabelQuery&, const LabelQuery&) = default;
};

/// A classifier that was read from a file. Steps hold it whole, so that they outlive the file.
struct ClassifierFile {
  std::string name;  ///< The file's path, as the user gave it.
  std::shared_ptr<const Classifier> classifier;
  std::filesystem::path path = {};  ///< Where it was read, unless it was embedded in a step's text.

  friend bool operator==(const ClassifierFile& a, const ClassifierFile& b) {
    return a.name == b.name && (a.classifier == b.classifier || *a.classifier == *b.classifier);
  }
};

/// A transform that was read from a file. Steps hold it whole, so that they outlive the file.
struct TransformFile {
  std::string name;  ///< The file's path, as the user gave it.
  Transform transform;
  std::string digest;               ///< Identifies the transform.
  std::filesystem::path path = {};  ///< Where it was read, unless it was embedded in a step's text.

  friend bool operator==(const TransformFile& a, const TransformFile& b) {
    return a.digest == b.digest;
  }
};

/// Where the files that steps name are found.
struct FileContext {
  std::filesystem::path folder = {};  ///< A relative path is taken from here.
  /// Returns a workspace's own copy of the transform with this digest, if it has one.
  std::function<std::optional<Transform>(const std::string& digest)> storedTransform = {};
};

using Points = std::vector<glm::dvec3>;

/// The value types of parameters. `Seed` is a point that must lie inside the volume. `NewImage`
/// names an image of floats that a step makes beside its labels. `Vector` is three numbers that are
/// not a point of the volume.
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
  PointList,
  Image,
  Expression,
  Images,
  NewImage,
  Classifier,
  Transform,
  Vector
};

/// Returns the type's name as the help shows it, such as `length` or `intensity`.
std::string_view nameOf(ParameterType type);

/// The value of a parameter. `std::monostate` stands for an optional parameter that was omitted.
/// A `Level` or a `LabelList` holds label numbers, and stored values only while the step runs.
using Argument = std::variant<std::monostate, Length, Lengths, Intensity, double, Level, LabelList,
                              bool, std::string, Colour, glm::dvec3, Points, LabelQuery,
                              ClassifierFile, TransformFile>;

/// One `key=value` of an operation. Panels, help texts and the parser are all derived from this.
struct Parameter {
  std::string name;
  std::string help;
  ParameterType type = ParameterType::Length;
  Argument defaultValue = {};  ///< The value for a step that omits this parameter.
  /// The maximum and increment of a length's slider, in voxels. Other values can still be typed.
  double sliderEnd = 0;
  double sliderStep = 0;
  /// Whether a new step in the window starts with this optional intensity switched on.
  bool startsSet = false;
  bool mayBeAuto = false;  ///< Whether the word `auto` is accepted, and means "omitted".
  bool required = false;
  /// The valid range of a number, count or intensity. Setting it on a label allows label 0.
  std::optional<ValueRange> limits = {};
  std::vector<std::string> choices = {};
};

/// Throws a `UsageError` that names the parameter and says what it takes.
Argument parseArgument(const Parameter& parameter, std::string_view text,
                       const FileContext& files = {});

/// Whether the text of a step names the files that it read, or holds their contents too. A
/// displacement field is too large for that, and is embedded as its digest and its absolute path.
enum class Files { Named, Embedded };
/// Formats `argument` as text that `parseArgument` reads back exactly.
std::string formatArgument(const Argument& argument, Files files = Files::Named);

}  // namespace vxs
