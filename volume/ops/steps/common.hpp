#pragma once

#include "volume/ops/step.hpp"
#include "volume/ops/steps/declarations.hpp"
#include "volume/primitives/fields.hpp"
#include "volume/primitives/needs.hpp"
#include "volume/primitives/statistics.hpp"

// What the steps share: their usual parameters, and ways to read them and to make a next state.
namespace vxs::steps {

inline constexpr double kCutAtSigmas = 4;

Parameter sigmaParameter(std::string name = "sigma", std::string help = "The standard deviation.",
                         double voxels = 1);
Parameter radiusParameter(std::string name, std::string help, double voxels = 1,
                          double sliderEnd = 5);
Parameter boxRadiusParameter();
Parameter labelParameter(std::string help = "The label to set.");
/// `label`, as a list that defaults to 1.
Parameter labelListParameter(std::string help);
Parameter intensityParameter(std::string name, std::string help, bool startsSet = false);
Parameter numberParameter(ParameterType type, std::string name, std::string help, Argument fallback,
                          ValueRange limits);
/// The first choice is the default.
Parameter choiceParameter(std::string name, std::string help, std::vector<std::string> choices);
Parameter withinParameter();
Parameter overwriteParameter();
Parameter connectivityParameter();

[[noreturn]] void refuse(const Step& step, std::string_view why);
/// Refuses a `min` above its `max`.
void checkRange(const Step& step);

/// `factor` times a length, rounded to the nearest voxel on each axis.
Int3 radiusOf(const Step& step, std::string_view parameter, const Grid& grid, double factor = 1);
Reach reachOf(Int3 radius);
Reach pointwise(const Step& step, const Grid& grid);
/// Pointwise, after a reduction if an intensity is a share of the maximum.
Reach pointwiseAfterShares(const Step& step, const Grid& grid);

/// The `scratch` of an operation that holds all these needs at once. Each takes a size, or nothing.
template <auto... Needs>
std::size_t holding(const Step& /*step*/, const Grid& grid, const Scan& /*source*/) {
  const auto bytesOf = [&](auto need) {
    if constexpr (std::is_invocable_v<decltype(need)>) {
      return need();
    } else {
      return need(grid.size);
    }
  };
  return (bytesOf(Needs) + ...);
}

/// The real value of an intensity, or nothing if it is left out. A share is of the greatest value
/// among the voxels of the `within` labels.
std::optional<double> valueOf(const Step& step, std::string_view parameter, const State& input,
                              const Work& work, const LabelList& within = {});
/// The levels from `min` to `max`, ends included.
LevelRange levelsOf(const Step& step, const State& input, const Work& work,
                    const LabelList& within = {});
LabelList labelsOf(const Step& step, std::string_view parameter);
Connectivity connectivityOf(const Step& step);
Claim claimOf(const Step& step);

/// A point of the source's grid as an index of `grid`.
glm::dvec3 indexOf(const glm::dvec3& point, const Grid& source, const Grid& grid);

Mask maskOf(const LabelList& labels, const State& input, const Work& work);
/// Of the step's one `label`.
Mask maskOf(const Step& step, const State& input, const Work& work);

/// Gives `next` a notice if no voxel has any of the step's `label` list.
void noteIfAbsent(const Step& step, const State& input, const Work& work, State& next);

State withIntensities(State state, std::shared_ptr<const Voxels> intensities);
State withLabels(State state, std::shared_ptr<const Voxels> labels);
/// The label becomes the voxels of `mask`.
State withClaimed(const State& input, const Work& work, const Mask& mask, Claim claim);

/// `state` with room for `bounds`. The offset moves, and the step grows, with a notice, only if it
/// must. Its intensities are then to be replaced.
State withBounds(State state, const Step& step, const ValueRange& bounds);
/// The same for a new quantity, from 0 to `greatest`.
State withQuantity(State state, const Step& step, std::string unit, double greatest);
/// `next` with the intensities `factor * field`, or that times its root.
State withStored(State next, const Work& work, kernels::Floats field, double factor, bool takeRoot);

}  // namespace vxs::steps
