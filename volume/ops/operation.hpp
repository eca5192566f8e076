#pragma once

#include <string>
#include <vector>

#include "volume/compute/state.hpp"
#include "volume/ops/parameter.hpp"

namespace vxs {

class Step;
class Streamer;
struct ExecutionContext;

/// The region of the input that a step reads to compute one output voxel.
struct Footprint {
  Int3 halo = {};  ///< The radius of the neighbourhood, in voxels.
  /// The step's reduction phase, if its voxels depend on a statistic of the whole volume, such as
  /// the maximum. It computes that statistic through `ExecutionContext::reduction`.
  std::function<void(const Step&, const State& input, const ExecutionContext&)> reduce = {};
  /// An earlier reduction phase that only floats need, such as for the range of their histogram.
  std::function<void(const Step&, const State& input, const ExecutionContext&)> reduceFloats = {};
  bool global = false;          ///< Any voxel may depend on any other.
  bool changesNothing = false;  ///< The step's radius rounds to zero voxels on this grid.
};

/// How the window edits a step, besides the form that follows from its parameters.
enum class Editor {
  Form,
  Strokes,        ///< Brush strokes, which join the step's input while it is open.
  Evolution,      ///< A button that plays the step's iterations one after another.
  Brush,          ///< Brush strokes in the views. Consecutive ones share a row in the Steps panel.
  Scissors,       ///< A scissors outline that the user draws in a view.
  RegionHandles,  ///< A box, ball or cylinder with handles.
  CropBox,        ///< A box with handles, drawn over the step's input.
  SeedClick,      ///< A click that sets the seed of region growing.
  LabelStyle,     ///< The names, colours and locks of the Labels panel.
  LesionClick,    ///< A click on a lesion.
  Combine,        ///< The removal of an island that other labels share.
  Flatten,        ///< The button and the question that remove overlap.
  LabelMerge,     ///< The commands that merge or clear labels.
  MoveHandles,    ///< Handles in the slices that shift and turn an image.
  LandmarkPairs,  ///< Clicks on matching points of the scan and of another image.
};

/// A kind of step, declared once for both engines and every interface.
struct Operation {
  std::string name;   ///< The name that a recipe uses.
  std::string title;  ///< The name that the window shows.
  /// How a list of steps words this one. `{name}` stands for that parameter's argument.
  std::string sentence;
  std::string help;
  std::string keywords =
      {};  ///< Search terms that `title` lacks, such as other programs' names for it.
  std::string category = {};  ///< The group that it is declared in, such as `Morphology`.
  /// The step's word on the window's toolbar, if it has a button there.
  std::string shortcut = {};
  /// The text of the step's button while the window's list of steps is empty, if it has one.
  std::string firstMove = {};
  Editor editor = Editor::Form;
  std::string details = {};  ///< Markdown for the manual: equation, limits and reference.
  std::optional<Role> writes = Role::Intensities;  ///< Empty if the step changes no voxel.
  std::vector<Parameter> parameters = {};
  /// Example arguments that make a valid step, for an operation whose defaults do not.
  std::string example = {};
  /// The rough number of passes over the volume, for the progress bar.
  double passes = 1;
  /// Whether a step that writes no intensities reads some, and so takes the parameter `in`.
  bool readsImage = false;
  /// Whether the result is another quantity, which the window puts in an image of its own.
  bool makesQuantity = false;
  /// Whether the step changes each label of its list `label` on its own, not as one region.
  bool actsOnEachLabel = false;
  /// Whether `run` handles missing voxels itself. Otherwise, if the step writes intensities,
  /// `Step::run` fills them in before the step and marks them as missing again afterwards.
  bool handlesPadding = false;
  /// Set for a step that records a `Measure`: the names of the figures that it adds to it.
  std::optional<std::vector<std::string>> records = {};
  /// Throws a `UsageError` if the arguments cannot work together on any grid.
  void (*check)(const Step& step) = nullptr;
  /// Gives the footprint; null means global. Throws a `UsageError` if the grid is unsuitable.
  Footprint (*footprint)(const Step& step, const Grid& grid) = nullptr;
  /// Predicts the output grid. Null for an operation that keeps the grid.
  Grid (*outputGrid)(const Step& step, const State& input) = nullptr;
  /// Set for a step that moves its image, and the labels that belong to that. It predicts the
  /// transform from the scan to the image as it lies before the step. If that depends on voxels,
  /// the prediction has only the right kind of stages, and fields without displacements.
  Transform (*move)(const Step& step, const State& input) = nullptr;
  /// Whether the result may be floats although the input holds grey levels. Null means never.
  bool (*mayMakeFloats)(const Step& step) = nullptr;
  /// Bounds the temporary bytes that `run` holds beside its input and result, on either engine,
  /// without tables built from arguments or the CPU's per-thread tiles. Null means none. `input` is
  /// an outline, and `Step::scratchBytes` adds what floats and missing voxels need.
  std::size_t (*scratchBytes)(const Step& step, const Grid& grid, const State& input) = nullptr;
  /// A pure function from one state to the next, composed from algorithms and kernels. The image
  /// `in` is in focus, and the step's labels are stored values. `Step::run` moves the resulting
  /// image to `out`.
  State (*run)(const Step& step, const State& input, const ExecutionContext& context) = nullptr;
  /// The out-of-core form of `run`, for a step that is global or changes the grid. If it is null,
  /// such a step must fit in memory whole. Other steps need only their halo to run in slabs.
  void (*stream)(const Step& step, Streamer& streamer) = nullptr;
  /// Whether a step must fit in memory whole although there is `stream`. Null means never.
  bool (*needsWholeVolume)(const Step& step) = nullptr;
};

/// The table of operations, in the order that users see them.
const std::vector<Operation>& operations();

/// Looks up an operation. An unknown name throws a `UsageError` that suggests the nearest one.
const Operation& operationNamed(std::string_view name);

/// The first operation that has this editor. Most editors have only one.
const Operation& operationWith(Editor editor);

}  // namespace vxs
