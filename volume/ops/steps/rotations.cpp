// Steps that reslice the volume on a turned grid. Everything keeps its place in the patient.

#include <fmt/core.h>

#include <glm/gtc/quaternion.hpp>

#include "volume/analysis/extra_statistics.hpp"
#include "volume/compute/kernels/label_sampling.hpp"
#include "volume/ops/steps/common.hpp"
#include "volume/ops/steps/resampling.hpp"

namespace vxs::steps {
namespace {

int sideFor(const Step& step, double voxels) {
  if (voxels > kMaxSide)
    rejectStep(step, fmt::format("the turned volume would have over {} voxels a side", kMaxSide));
  return static_cast<int>(std::ceil(voxels - 1e-6));
}

/// The least grid that holds all of `grid`, and on which its contents are turned by `turn`.
Grid turnedGrid(const Step& step, const Grid& grid, const glm::dquat& turn) {
  Grid next = grid;
  glm::dmat3 axes = glm::mat3_cast(glm::inverse(turn));
  for (int axis = 0; axis < 3; ++axis) {
    // A quarter turn must move no voxel centre.
    if (glm::distance(axes[axis], glm::round(axes[axis])) < 1e-12)
      axes[axis] = glm::round(axes[axis]);
    next.direction[axis] = grid.direction * axes[axis] + 0.0;
    next.spacing[axis] = grid.spacingAlong(next.direction[axis]);
  }
  const auto side = [&](int axis) {
    return sideFor(step, grid.extentAlong(next.direction[axis]) / next.spacing[axis]);
  };
  next.size = {side(0), side(1), side(2)};
  next.origin += grid.centre() - next.centre();
  return next;
}

State resliced(const Step& step, const State& input, const Grid& grid,
               const ExecutionContext& context) {
  const Interpolation method = interpolationOf(step);
  if (method == Interpolation::Nearest || input.focus != kScanName)
    return sampledLike(input, grid, method, context);
  State next = input;
  next.labels = {};
  next = sampledLike(next, grid, method, context);
  next.labels = input.labels;
  for (Layer& layer : next.labels.layers)
    layer.voxels = context.make({grid.size, Role::Labels},
                                kernels::SampleLabelsSmoothly{affineMap(grid, input.grid)}, nullptr,
                                layer.voxels.get());
  return next;
}

Grid rotatedGrid(const Step& step, const State& input) {
  const glm::dvec3 radians = glm::radians(step.get<glm::dvec3>("angles"));
  return turnedGrid(step, input.grid,
                    glm::angleAxis(radians.z, glm::dvec3(0, 0, 1)) *
                        glm::angleAxis(radians.y, glm::dvec3(0, 1, 0)) *
                        glm::angleAxis(radians.x, glm::dvec3(1, 0, 0)));
}

State rotate(const Step& step, const State& input, const ExecutionContext& context) {
  return resliced(step, input, rotatedGrid(step, input), context);
}

/// The turn follows from the voxels, so plans allow for any: no side has more voxels than the
/// volume's diagonal.
Grid largestTurnedGrid(const Step& /*step*/, const State& input) {
  Grid next = input.grid;
  const int side = std::min(static_cast<int>(glm::length(toVector(next.size))) + 1, kMaxSide);
  next.size = {side, side, side};
  next.origin += input.grid.centre() - next.centre();
  return next;
}

/// The major axis of the step's labels, taken together, in LPS. Under two voxels have none.
std::optional<glm::dvec3> majorAxisOf(const Step& step, const State& input,
                                      const ExecutionContext& context) {
  const LabelList labels = ascending(labelsOf(step, "label"));
  State joined = withALayer(context, input.focusedOn(kScanName));
  const Mask mask = maskOf(context, joined, labels);
  joined.labels = {};
  joined.labelStyles = {};
  joined = withExtent(context, joined, 1, mask, Overwrite::Yes);
  const LabelStatistics found =
      measureRegions(context, joined, *joined.labels.only(), {1, 1}, {.axes = true}).front();
  return found.values.voxels > 1 ? std::optional(found.extra->majorAxis) : std::nullopt;
}

State align(const Step& step, const State& input, const ExecutionContext& context) {
  glm::dvec3 target(0);
  target[step.get<std::string>("axis").front() - 'i'] = 1;
  const auto inPatient = majorAxisOf(step, input, context);
  glm::dvec3 major = inPatient ? *inPatient * input.grid.direction : target;
  if (glm::dot(major, target) < 0) major = -major;
  context.choose("degrees", glm::degrees(std::acos(std::min(glm::dot(major, target), 1.0))));
  State next =
      resliced(step, input, turnedGrid(step, input.grid, glm::dquat(major, target)), context);
  if (!inPatient)
    next.notices.push_back(
        fmt::format("{} turns nothing, as the label has under two voxels.", step.quoted()));
  return next;
}

std::size_t turningScratch(const Step& step, const Grid& grid, const State& input) {
  State outline = input;
  outline.grid = grid;
  const Int3 turned = step.operation().outputGrid(step, outline).size;
  const std::size_t forAxis =
      step.has("label") ? 2 * scratch_bytes::volume(grid.size) + 2 * scratch_bytes::mask(grid.size)
                        : 0;
  if (interpolationOf(step) != Interpolation::Cubic) return forAxis;
  return forAxis + interpolationScratch(grid.size, {}, input) + 2 * scratch_bytes::floats(turned);
}

}  // namespace

std::vector<Operation> rotations() {
  return {
      {.name = "rotate",
       .title = "Rotate",
       .sentence = "Rotate by {angles} degrees",
       .help = "Reslices the volume and its labels, turned about its centre.",
       .keywords = "reorient turn tilt",
       .details =
           "The grid grows to hold the whole volume, and the result is floats, which are missing "
           "in "
           "the new corners. Each new axis has the spacing\nof the old grid in its direction. "
           "Everything keeps its patient coordinates, so other images, points and marks still fit.",
       .parameters = {{.name = "angles",
                       .help = "The degrees about i, then j, then k, each right-handed.",
                       .type = ParameterType::Vector,
                       .defaultValue = glm::dvec3(0)},
                      interpolationParameter()},
       .passes = 3,
       .handlesPadding = true,
       .outputGrid = rotatedGrid,
       .mayMakeFloats = always,
       .scratchBytes = turningScratch,
       .run = rotate},
      {.name = "align",
       .title = "Align a label",
       .sentence = "Align {label} with {axis}",
       .help =
           "Reslices the volume and its labels, so that a label's major axis runs along an axis.",
       .keywords = "reorient straighten principal moments inertia",
       .details = "The step makes the smallest turn that does so, and is otherwise like "
                  "[`rotate`](#rotate). Memory is planned for the worst turn.",
       .parameters = {labelListParameter("The labels, treated as one region."),
                      choiceParameter("axis", "The axis to align it with.", {"k", "j", "i"}),
                      interpolationParameter()},
       .passes = 8,
       .handlesPadding = true,
       .outputGrid = largestTurnedGrid,
       .mayMakeFloats = always,
       .scratchBytes = turningScratch,
       .run = align},
  };
}

}  // namespace vxs::steps
