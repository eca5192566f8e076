#pragma once

#include "gl/textures/presenter.hpp"

#include "volume/analysis/intensity_summary.hpp"
#include "volume/io/files/input_file.hpp"
#include "volume/ops/step.hpp"

namespace vxs {
struct SourceLink;
class VolumeCatalogue;
}  // namespace vxs

namespace vxs::ui {

inline constexpr const char* kApproximateStatistics =
    "Statistics of an overview or a coarse region are only approximate, so they are not exported. "
    "Apply the steps to the whole scan, or open a region at full resolution.";

/// A copy of the document's state for the GUI thread, made after each change.
struct Snapshot {
  std::shared_ptr<const Scan> scan;  ///< Null until a scan is open.
  int opening = 0;                   ///< A serial number that identifies the document.
  Path path;
  std::shared_ptr<const SourceLink> link;
  std::string patient;
  IntensitySummary values;  ///< Summarizes the intensities, or a derived map such as distances.
  std::string derivation;   ///< The step that made a derived map, as in `State::derivation`.
  std::map<std::string, IntensitySummary> otherValues;  ///< Likewise for each other image.
  std::vector<std::string> channels;  ///< The images that are the scan's other channels.
  std::vector<std::string> notices;   ///< The notices that the steps gave.
  std::vector<Measure> measures;
  std::string lackOfInput;  ///< See `State::lackOfInput`.
  bool hasClassifier = false;
  LabelList labels;  ///< The labels that may have voxels.
  /// The values that steps chose automatically, keyed by the step's index in `shownSteps`.
  std::map<std::size_t, ChosenValues> choices;
  std::string measurements;         ///< The drawn measurements, as JSON from `Measurements::save`.
  Steps steps;                      ///< The steps that the user has kept.
  std::optional<Step> preview;      ///< A new last step that is shown but not yet kept.
  Steps shownSteps;                 ///< The steps that the views show, including any preview.
  std::vector<double> stepSeconds;  ///< The run time of each shown step.
  bool canUndo = false;
  bool canRedo = false;
  std::string undoName;
  std::string redoName;
  gl::ShownState shown;
  double seconds = 0;                          ///< The run time of the last change.
  std::shared_ptr<VolumeCatalogue> catalogue;  ///< Null unless the input has other volumes too.
  std::size_t timePoint = 0;
  std::size_t timePoints = 1;
  /// The scan's index among its input's volumes, if its files can be read again.
  std::optional<std::size_t> volumeInFiles;

  /// The summary of the image of this name, or else of the scan.
  const IntensitySummary& valuesOf(const std::string& image) const {
    return otherValues.contains(image) ? otherValues.at(image) : values;
  }
  /// The names of all images, `scan` first.
  std::vector<std::string> imageNames() const {
    std::vector<std::string> names{kScanName};
    for (const auto& [name, summary] : otherValues) names.push_back(name);
    return names;
  }

  /// The labels that have a name, a colour, a type or a lock.
  LabelList styledLabels() const {
    LabelList styled;
    for (const auto& [label, style] : shown.labelStyles) {
      if (style != LabelStyle{.name = {}, .colour = {}, .number = style.number})
        styled.push_back(label);
    }
    return styled;
  }
  LabelList knownLabels() const { return unionOf(labels, styledLabels()); }

  /// Whether the scan is shown downsampled. Statistics are then approximate, and must not be
  /// exported or copied, since nothing would distinguish them from exact ones.
  bool isDownsampled() const { return scan && scan->roi && scan->roi->isCoarse(); }
};

}  // namespace vxs::ui
