#pragma once

#include <memory>

#include "volume/compute/image.hpp"
#include "volume/compute/segmentation.hpp"

namespace vxs {

struct Classifier;

/// The mean, the deviation and the range leave out missing voxels, and are valid if `hasValues`.
struct IntensityStatistics {
  std::int64_t voxels = 0;
  std::optional<double> volumeMm3;  ///< The volume; absent if the spacing is unknown.
  double mean = 0;
  double standardDeviation = 0;  ///< The population standard deviation.
  ValueRange range;
  bool hasValues = false;  ///< Whether any of the voxels is not missing.
};

/// A named result, such as `tb_th_mm`. Its value is absent where it is undefined.
struct MeasuredFigure {
  std::string name;
  std::optional<double> value;
};

/// What a step such as `measure` or `bone` recorded.
struct Measure {
  std::string name;
  IntensityStatistics statistics;
  std::optional<double> fraction;  ///< Absent if its denominator is zero voxels.
  std::string unit;
  std::vector<MeasuredFigure> figures = {};
};

/// The values that a step worked out for itself, such as Otsu's `threshold`, by name.
using ChosenValues = std::map<std::string, double>;

struct StepChoice {
  std::string line;  ///< The step's line in a recipe.
  ChosenValues values;
};

/// The result of running a list of steps on a scan: named images, and labels on the grid of the
/// image `scan`. Its volumes are immutable, so copies are cheap and states share any volume that a
/// step left unchanged.
///
/// One image is in focus, and is the base class. That is `scan`, except while an operation or a
/// measurement works on another, so code that needs one image need not know of the others.
struct State : Image {
  std::string focus = kScanName;
  std::map<std::string, Image> otherImages;
  std::shared_ptr<const Scan> source;  ///< The document's scan, with its labels and other images.
  Segmentation labels;
  LabelStyles labelStyles;
  bool labelsEdited = false;  ///< Whether a step has written labels.
  /// The real values at which steps have thresholded the scan. A smooth surface lies at one of
  /// them, if that agrees with its label.
  std::vector<double> thresholds;
  std::vector<Measure> measures;
  std::vector<StepChoice> choices;   ///< One entry per step that chose values, in order.
  std::vector<std::string> notices;  ///< The steps' messages for the user.
  std::shared_ptr<const Classifier>
      classifier;  ///< What the last `classify` step learnt or applied.
  /// Why a step could not work for lack of strokes, if one could not. The window waits for them,
  /// but such a state cannot be exported.
  std::string lackOfInput;
  Registrations registrations;  ///< What the steps found, for a workspace to store.
  /// The labels of other images that steps have changed, so that their files no longer apply.
  LabelList detachedLabels;

  /// The names of all images, `scan` first.
  std::vector<std::string> imageNames() const;
  /// Throws a `UsageError` that lists the images if none has this name.
  const Image& imageNamed(const std::string& name) const;
  /// Adds or replaces an image.
  void setImage(const std::string& name, const Image& image);
  void setImage(const Image& image) { setImage(focus, image); }
  State focusedOn(const std::string& name) const;
  const Grid& labelGrid() const { return imageNamed(kScanName).grid; }
  /// Whether the image in focus has the voxels of the labels' grid.
  bool isOnLabelGrid() const {
    return focus == kScanName || (placement.empty() && coincide(grid, labelGrid()));
  }
  /// Returns the state with the `own` voxels of the image in focus, for measuring it.
  State withOwnVoxels() const;
  /// The voxels of the image in focus that are not missing.
  MaskedImage image() const;
};

/// The state before any step, but with no volumes.
State bareState(std::shared_ptr<const Scan> scan);
/// The state before any step.
State sourceState(Engine& engine, const Scan& scan);

}  // namespace vxs
