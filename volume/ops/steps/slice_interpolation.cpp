// Shape-based interpolation: fills a label between painted slices from their signed distances.

#include <fmt/core.h>

#include "volume/compute/kernels/slice_interpolation.hpp"
#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// For the slices across one axis: the nearest painted slices, and the label's boundary face count.
struct Slicing {
  int axis = 0;
  std::vector<kernels::PaintedNeighbours> neighbours;
  kernels::Count faces = 0;
  bool hasGap = false;
};

Slicing slicingOf(const Mask& label, int axis, const ExecutionContext& context) {
  const auto flags = Scratch<std::uint32_t>::zeroed(context.engine, label.size[axis]);
  const auto faces = Scratch<kernels::Count>::zeroed(context.engine, 1);
  context.run(kernels::FindPaintedSlices{label.view(), axis, flags.address(), faces.address()},
              label.words.size, 4 * ExecutionContext::kVoxelCost);
  const std::vector<std::uint32_t> isPainted = flags.read();
  Slicing slicing{axis, std::vector<kernels::PaintedNeighbours>(isPainted.size()),
                  faces.read().front()};
  int last = -1;
  for (int slice = 0; slice < label.size[axis]; ++slice) {
    if (isPainted[slice] == 0) continue;
    for (int empty = last + 1; last >= 0 && empty < slice; ++empty) {
      slicing.neighbours[empty] = {last, slice};
      slicing.hasGap = true;
    }
    slicing.neighbours[slice] = {slice, slice};
    last = slice;
  }
  return slicing;
}

/// Painted slices are flat, so `auto` prefers the axis that most of the label's faces point along.
Slicing chosenSlicing(const Step& step, const Mask& label, const ExecutionContext& context) {
  const auto& given = step.get<std::string>("axis");
  if (given != "auto") return slicingOf(label, given.front() - 'i', context);
  const std::array all{slicingOf(label, 2, context), slicingOf(label, 1, context),
                       slicingOf(label, 0, context)};
  return *std::ranges::max_element(
      all, {}, [](const Slicing& slicing) { return std::pair(slicing.hasGap, slicing.faces); });
}

/// Returns a metric with a huge spacing along `axis`, which makes the distance transform 2D.
DistanceScale withinSlices(const Grid& grid, int axis) {
  constexpr float kFarApart = 1e28F;  // stays finite when multiplied by a squared volume side
  DistanceScale distanceScale(grid.spacing);
  (axis == 0 ? distanceScale.metric.x
             : (axis == 1 ? distanceScale.metric.y : distanceScale.metric.z)) = kFarApart;
  return distanceScale;
}

State fillBetween(const Step& step, const State& input, const ExecutionContext& context) {
  bool hasFilled = false;
  const auto apply = [&](Mask label, const Box& /*box*/) {
    const Slicing slicing = chosenSlicing(step, label, context);
    if (!slicing.hasGap) return label;
    hasFilled = true;
    const DistanceScale distanceScale = withinSlices(input.grid, slicing.axis);
    const Field<float> toInside = squaredDistances(context, label, distanceScale);
    invert(context, label);
    const Field<float> toOutside = squaredDistances(context, label, distanceScale);
    const Scratch<kernels::PaintedNeighbours> neighbours(context.engine, slicing.neighbours);
    return selectVoxels(context, label.size,
                        kernels::IsBetweenSlices{neighbours.address(), slicing.axis,
                                                 toOutside.view(), toInside.view()});
  };
  State next = withChangedLabels(step, input, context, {apply});
  if (!hasFilled) {
    next.notices.push_back(
        fmt::format("'{}' finds no empty slice between two that hold the label.", step.text()));
  }
  return next;
}

}  // namespace

std::vector<Operation> interpolation() {
  return {
      {.name = "fill-between",
       .title = "Fill between slices",
       .sentence = "Fill {label} between slices",
       .help = "Interpolates a label between the slices in which it is painted.",
       .keywords = "interpolate",
       .shortcut = "Fill between",
       .details = "This is shape-based interpolation. A voxel of an empty slice joins the label if "
                  "the\nsigned distances to the outline in the two nearest painted slices, "
                  "interpolated linearly, put it inside\nor on it. Painted slices stay as they "
                  "are. Outlines in two painted slices are joined only if they overlap when seen "
                  "along\nthe axis; otherwise, paint another slice between them. The distances "
                  "within each slice are exactly those of\n`scipy.ndimage.distance_transform_edt`.",
       .writes = Role::Labels,
       .parameters =
           {choiceParameter(
                "axis",
                "The axis normal to the slices. `auto` takes the axis along which the label is "
                "flattest, among those with unpainted slices between painted ones.",
                {"auto", "i", "j", "k"}),
            eachLabelParameter(), overwriteParameter()},
       .passes = 13,
       .actsOnEachLabel = true,
       .scratchBytes =
           scratchSum<scratch_bytes::mask, scratch_bytes::floats, scratch_bytes::distances>,
       .run = fillBetween},
  };
}

}  // namespace vxs::steps
