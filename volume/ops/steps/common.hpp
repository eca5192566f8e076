#pragma once

#include "volume/algorithms/classes.hpp"
#include "volume/algorithms/connected_components.hpp"
#include "volume/algorithms/each_label.hpp"
#include "volume/algorithms/fields.hpp"
#include "volume/algorithms/scratch_bytes.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/ops/step.hpp"
#include "volume/ops/steps/declarations.hpp"

// Helpers shared by the steps: common parameters, argument readers and builders of the next state.
namespace vxs::steps {

inline constexpr double kTruncationSigmas = 4;

Parameter sigmaParameter(std::string name = "sigma",
                         std::string help = "The standard deviation of the Gaussian.",
                         double voxels = 1);
Parameter radiusParameter(std::string name, std::string help, double voxels = 1,
                          double sliderEnd = 5);
Parameter boxRadiusParameter();
Parameter labelParameter(std::string help = "The label to set.");
/// Declares a `label` parameter that takes a list of labels and defaults to 1.
Parameter labelListParameter(std::string help);
/// The `label` parameter of an operation that `actsOnEachLabel`.
Parameter eachLabelParameter();
Parameter intensityParameter(std::string name, std::string help, bool startsSet = false);
Parameter numberParameter(ParameterType type, std::string name, std::string help,
                          Argument defaultValue, ValueRange limits);
/// The first choice is the default.
Parameter choiceParameter(std::string name, std::string help, std::vector<std::string> choices);
Parameter withinParameter();
/// The labels from whose voxels a step starts. `role` begins its help. See `seedsOf`.
Parameter seedsParameter(std::string_view role);
Parameter overwriteParameter(std::string byDefault = "yes");
Parameter connectivityParameter();

[[noreturn]] void rejectStep(const Step& step, std::string_view why);
/// Throws a `UsageError` if the step's `min` is greater than its `max`.
void checkRange(const Step& step);

/// Returns `factor` times a length parameter, rounded to the nearest voxel on each axis.
Int3 radiusOf(const Step& step, std::string_view parameter, const Grid& grid, double factor = 1);
Footprint footprintOf(Int3 radius);
Footprint pointwise(const Step& step, const Grid& grid);
/// A reduction pass that finds the intensity range, in the step's `within` labels if it has any.
void reduceRange(const Step& step, const State& input, const ExecutionContext& context);
/// The `Footprint::reduceFloats` of a step that quantises its input, `within` its labels if any.
void reduceFloatRange(const Step& step, const State& input, const ExecutionContext& context);
/// The `Operation::mayMakeFloats` of a step that does so whatever its arguments are.
inline bool always(const Step& /*step*/) { return true; }
/// Declares a pointwise step, which first needs the maximum if an intensity is a percentage of it.
Footprint pointwiseAfterReduction(const Step& step, const Grid& grid);

/// Builds an `Operation::scratchBytes` function that sums the byte counts of the given functions.
template <auto... Needs>
std::size_t scratchSum(const Step& /*step*/, const Grid& grid, const State& /*input*/) {
  const auto bytesOf = [&](auto need) {
    if constexpr (std::is_invocable_v<decltype(need)>) {
      return need();
    } else {
      return need(grid.size);
    }
  };
  return (bytesOf(Needs) + ...);
}

/// Returns the real value of an intensity parameter, or nullopt if it is omitted. A percentage
/// refers to the maximum among the voxels of the `within` labels.
std::optional<double> valueOf(const Step& step, std::string_view parameter, const State& input,
                              const ExecutionContext& context, const LabelList& within = {});
/// Returns `input` with the image in focus on the labels' grid.
State onLabelGrid(const State& input, const ExecutionContext& context);
/// The valid stored numbers of `image` whose real values lie from `min` to `max`, inclusive.
StoredRange storedRangeOf(const Image& image, double min, double max);
/// The image on the labels' grid, and its stored numbers between the step's `min` and `max`.
struct Selection {
  State state;
  StoredRange range;
};
Selection selectionOf(const Step& step, const State& input, const ExecutionContext& context);
/// The voxels of a selection that lie in the labels `within`, or anywhere if that is empty.
Mask maskOf(const Selection& selection, const LabelList& within, const ExecutionContext& context);

/// Empty if the parameter is omitted, or if the operation has none of that name.
LabelList labelsOf(const Step& step, std::string_view parameter);
/// The step's `seeds` in ascending order, or else all labels that are neither locked nor `within`.
LabelList seedsOf(const Step& step, const State& input);
Connectivity connectivityOf(const Step& step);
/// The step's rule for other labels. A step without the parameter never gains a voxel.
Overwrite overwriteOf(const Step& step);

/// Text for the key of a `StepCache`, which changes whenever the image on the labels' grid does.
std::string cacheKeyOf(const State& state, const std::string& image);

/// Converts a continuous index in the source's grid to a continuous index in `grid`.
glm::dvec3 indexOf(const glm::dvec3& point, const Grid& source, const Grid& grid);

/// Returns the binary mask of the labels that the step's `label` parameter names.
Mask maskOf(const Step& step, const State& input, const ExecutionContext& context);

/// Adds a notice to `next` if none of the labels in the step's `label` list has any voxels.
void noteIfAbsent(const Step& step, const State& input, const ExecutionContext& context,
                  State& next);

State withIntensities(State state, VoxelsPtr intensities);
/// Returns `input` with `mask` as the voxels of the step's one label.
State withAssignedLabel(const Step& step, const State& input, const ExecutionContext& context,
                        Mask mask);
/// Like `withClasses`, by the step's `overwrite`. With `no`, the labels `within` still give way.
State withGrownClasses(const Step& step, const State& input, const ExecutionContext& context,
                       const LabelList& labels, VoxelsPtr classes, OldVoxels old);
/// Applies `change` to each of the step's labels.
State withChangedLabels(const Step& step, const State& input, const ExecutionContext& context,
                        const MaskChange& change);

/// Prepares for values within `bounds`. Grey levels keep their step, and move their offset if need
/// be, but become floats if they cannot span `bounds`. The caller must then replace the
/// intensities.
State withBounds(State state, const ValueRange& bounds);
/// Prepares for a derived quantity, which is stored as floats.
State withQuantity(State state, const Step& step, std::string unit);
/// Sets the intensities of `next` to `formula`, applied to `field` and to `values`.
State withStored(State next, const ExecutionContext& context, const Field<float>& field,
                 const kernels::FieldFormula& formula, const Voxels* values = nullptr);

}  // namespace vxs::steps
