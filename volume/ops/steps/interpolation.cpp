// Shape-based interpolation: fills a label between painted slices from their signed distances.

#include <fmt/core.h>

#include "volume/ops/steps/common.hpp"

namespace vxs::steps {
namespace {

/// For the slices across one axis: the nearest painted slices, and the label's faces along it.
struct Slicing {
  int axis = 0;
  std::vector<kernels::PaintedNeighbours> neighbours;
  kernels::Count faces = 0;
  bool hasGap = false;
};

Slicing slicingOf(const Mask& label, int axis, const Work& work) {
  const auto flags = Scratch<std::uint32_t>::zeroed(work.engine, label.size[axis]);
  const auto faces = Scratch<kernels::Count>::zeroed(work.engine, 1);
  work.run({kernels::SurveySlices{label.view(), axis, flags.address(), faces.address()}},
           label.words.size, 4 * Work::kVoxelCost);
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
Slicing chosenSlicing(const Step& step, const Mask& label, const Work& work) {
  const auto& given = step.get<std::string>("axis");
  if (given != "auto") return slicingOf(label, given.front() - 'i', work);
  const std::array all{slicingOf(label, 2, work), slicingOf(label, 1, work),
                       slicingOf(label, 0, work)};
  return *std::ranges::max_element(
      all, {}, [](const Slicing& slicing) { return std::pair(slicing.hasGap, slicing.faces); });
}

/// Returns a metric with a huge spacing along `axis`, which makes the distance transform 2D.
Ruler withinSlices(const Grid& grid, int axis) {
  constexpr float kFarApart = 1e28F;  // still finite when multiplied by any side squared
  Ruler ruler(grid.spacing);
  (axis == 0 ? ruler.metric.x : (axis == 1 ? ruler.metric.y : ruler.metric.z)) = kFarApart;
  return ruler;
}

State fillBetween(const Step& step, const State& input, const Work& work) {
  Mask label = maskOf(step, input, work);
  const Slicing slicing = chosenSlicing(step, label, work);
  if (!slicing.hasGap) {
    State next = withClaimed(input, work, label, claimOf(step));
    next.notices.push_back(
        fmt::format("'{}' finds no empty slice between two that hold the label.", step.text()));
    return next;
  }
  const Ruler ruler = withinSlices(input.grid, slicing.axis);
  const Field<float> toInside = squaredDistances(work, label, ruler);
  invert(work, label);
  const Field<float> toOutside = squaredDistances(work, label, ruler);
  const Scratch<kernels::PaintedNeighbours> neighbours(work.engine, slicing.neighbours);
  const kernels::IsBetweenSlices isBetween{neighbours.address(), slicing.axis, toOutside.view(),
                                           toInside.view()};
  return withClaimed(input, work, selectVoxels(work, label.size, isBetween), claimOf(step));
}

}  // namespace

std::vector<Operation> interpolation() {
  return {
      {.name = "fill-between",
       .title = "Fill between slices",
       .help = "Interpolates a label between the slices in which it is painted.",
       .details =
           "This is shape-based interpolation. A voxel of an empty slice joins the label if "
           "the\nsigned distances to the outline in the two nearest painted slices, interpolated "
           "linearly, put it inside\nor on it. Painted slices stay as they are. Shapes that do not "
           "overlap shrink away and are not joined:\npaint a slice between them. Reference: "
           "`scipy.ndimage.distance_transform_edt` of each slice, exactly.",
       .writes = Role::Labels,
       .parameters = {choiceParameter(
                          "axis",
                          "The axis normal to the slices. Among the axes with a gap to fill, "
                          "`auto` takes the one along which the label is flattest.",
                          {"auto", "i", "j", "k"}),
                      labelParameter("The label to fill in."), overwriteParameter()},
       .passes = 13,
       .scratch = holding<needs::mask, needs::floats, needs::distances>,
       .run = fillBetween},
  };
}

}  // namespace vxs::steps
