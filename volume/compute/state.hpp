#pragma once

#include <memory>

#include "volume/compute/image.hpp"

namespace vxs {

/// The mean, the deviation and the range leave out missing voxels, and are valid if `hasValues`.
struct IntensityStatistics {
  std::int64_t voxels = 0;
  std::optional<double> volumeMm3;  ///< The volume; absent if the spacing is unknown.
  double mean = 0;
  double standardDeviation = 0;  ///< The population standard deviation.
  ValueRange range;
  bool hasValues = false;  ///< Whether any of the voxels is not missing.
};

/// What a `measure` step recorded.
struct Measure {
  std::string name;
  IntensityStatistics statistics;
  std::optional<double> fraction;  ///< Absent if its denominator is zero voxels.
  std::string unit;
};

/// The values that a step worked out for itself, such as Otsu's `threshold`, by name.
using ChosenValues = std::map<std::string, double>;

struct StepChoice {
  std::string line;  ///< The step's line in a recipe.
  ChosenValues values;
};

/// The result of running a list of steps on a scan. Its volumes are immutable, so copies are cheap
/// and states share any volume that a step left unchanged.
struct State : Image {
  std::shared_ptr<const Scan> source;
  VoxelsPtr labels;  ///< Null until a step labels something.
  LabelStyles labelStyles;
  bool labelsEdited = false;  ///< Whether a step has written labels.
  std::vector<Measure> measures;
  std::vector<StepChoice> choices;   ///< One entry per step that chose values, in order.
  std::vector<std::string> notices;  ///< The steps' messages for the user.

  /// The voxels that are not missing and, unless `within` is empty, have one of those labels.
  MaskedImage image(std::span<const Level> within = {}) const;
  void setImage(const Image& image) { static_cast<Image&>(*this) = image; }
};

/// The state before any step, but with no volumes.
State bareState(std::shared_ptr<const Scan> scan);
/// The state before any step.
State sourceState(Engine& engine, const Scan& scan);

}  // namespace vxs
