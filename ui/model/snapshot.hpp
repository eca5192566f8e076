#pragma once

#include "gl/textures/presenter.hpp"

#include "volume/engine/overview.hpp"
#include "volume/io/input_file.hpp"
#include "volume/ops/step.hpp"

namespace vxs {
struct SourceLink;
}

namespace vxs::ui {

class Catalogue;

inline constexpr const char* kNoFiles =
    "This needs the scan's own files. Save the steps as a recipe, open those files, and run it.";
inline constexpr const char* kNoLabelFile =
    "The file of the imported labels is not known. Import them again.";
inline constexpr const char* kOnlyASketch =
    "The figures of an overview or a coarse region are only a sketch, so they are not exported. "
    "Apply the steps to the whole scan, or open a region at full resolution.";

/// The document as the GUI thread may see it: a copy, made after each change.
struct Snapshot {
  std::shared_ptr<const Scan> scan;  ///< Null until one is open.
  int opening = 0;                   ///< Another number for each document.
  Path path;
  std::shared_ptr<const SourceLink> link;
  std::string patient;
  Overview values;         ///< Of the source, or of the quantity that steps have derived from it.
  std::string derivation;  ///< As in `State`.
  std::vector<std::string> notices;  ///< From the steps.
  std::vector<Measure> measures;
  /// What steps worked out for themselves, by their places in `shownSteps`.
  std::map<std::size_t, ChosenValues> choices;
  std::string measurements;         ///< The drawn ones, as `Measurements::save` writes them.
  Steps steps;                      ///< Those that are kept.
  std::optional<Step> preview;      ///< A last one that is not.
  Steps shownSteps;                 ///< With any preview, also that of a changed earlier step.
  std::vector<double> stepSeconds;  ///< For each of the shown steps.
  bool canUndo = false;
  bool canRedo = false;
  std::string undoName;
  std::string redoName;
  gl::ShownState shown;
  double seconds = 0;                    ///< What the last change took.
  std::shared_ptr<Catalogue> catalogue;  ///< Null unless the input has other volumes too.
  std::size_t timePoint = 0;
  std::size_t timePoints = 1;
  /// The scan's index among its input's volumes, if its files can be read again.
  std::optional<std::size_t> volumeInFiles;

  /// Whether each voxel stands for several of the scan's. Such figures must not leave the window,
  /// where nothing would tell them from true ones.
  bool isSketch() const { return scan && scan->excerpt && scan->excerpt->isCoarse(); }
};

}  // namespace vxs::ui
