#pragma once

#include <memory>

#include "volume/core/scan.hpp"
#include "volume/engine/engine.hpp"

namespace vxs {

/// Of a set of voxels. For an empty set, only `voxels` and `volumeMm3` are valid.
struct ValueFigures {
  std::int64_t voxels = 0;
  std::optional<double> volumeMm3;  ///< Nothing if the spacing is unknown.
  double mean = 0;
  double deviation = 0;  ///< Of the population.
  ValueRange range;
};

/// What a `measure` step recorded.
struct Measure {
  std::string name;
  ValueFigures figures;
  std::optional<double> fraction;  ///< Nothing if it would be a share of no voxels.
  std::string unit;
};

/// The values that a step worked out for itself, such as Otsu's `threshold`, by name.
using ChosenValues = std::map<std::string, double>;

struct StepChoice {
  std::string line;  ///< Of the step.
  ChosenValues values;
};

/// What a list of steps has made of a scan. Its volumes never change, so copies are cheap and
/// states share whatever a step left alone.
struct State {
  std::shared_ptr<const Scan> source;
  Grid grid;
  ValueScale scale;
  /// Holds every intensity. It follows from the source and the steps, never from their results.
  ValueRange bounds;
  std::string unit;
  /// The step that made the intensities another quantity than the source's, or empty.
  std::string derivation;
  std::shared_ptr<const Voxels> intensities;
  std::shared_ptr<const Voxels> labels;  ///< Null until a step labels something.
  LabelStyles labelStyles;
  bool labelsEdited = false;  ///< Whether a step has written labels.
  std::vector<Measure> measures;
  std::vector<StepChoice> choices;   ///< Of the steps that chose anything, in their order.
  std::vector<std::string> notices;  ///< From the steps.

  /// The source's, less what does not hold for a derived quantity.
  ScanInfo info() const;
};

/// The state before any step, but with no volumes.
State bareState(std::shared_ptr<const Scan> scan);
/// The state before any step.
State sourceState(Engine& engine, const Scan& scan);

}  // namespace vxs
