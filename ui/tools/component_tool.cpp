// The one-click tools: region growing, and keeping or removing a connected component.

#include "ui/tools/tool.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "ui/session/document_host.hpp"
#include "ui/widgets/text.hpp"
#include "volume/analysis/probes.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/ops/label_query.hpp"

namespace vxs::ui {
namespace {

/// The centre of the voxel at `position`, so that the step's seed is the voxel that was probed.
glm::dvec3 seedAt(const glm::dvec3& position, const State& state) {
  return stepPoint(state.grid.position(state.grid.voxelAt(position)), state.source->wholeGrid());
}

/// `grow` replaces its whole label. To add a component to `label`, or to erase it (label 0), grow
/// the component into an unused label and merge it from there.
Steps viaTemporaryLabel(Step grow, Level label, const Histogram& counts, const State& state) {
  Level free = kMaxLevel;
  while (counts[free] > 0 || state.labelStyles.contains(free) || free == label) {
    if (--free == 0) throw Error("All labels are in use, and this needs a free one.");
  }
  grow.set("label", free);
  Step merge(operationWith(Editor::LabelMerge));
  merge.set("from", LabelList{free});
  merge.set("label", argumentFor({label}, ParameterType::Label, state.labelStyles));
  return {grow, merge};
}

Steps regionGrowingSteps(Step grow, const ToolOptions& options, const glm::dvec3& position,
                         DocumentHost& host, Progress& progress) {
  const State& state = host.state();
  const auto probe = probeAt(host.engine(), state, position, progress);
  if (!probe) throw Error("That click is outside the volume.");
  if (grow.input() != kScanName && !probe->otherValues.contains(grow.input()))
    throw Error("That click is outside the chosen image.");
  const double value =
      grow.input() == kScanName ? probe->value : probe->otherValues.at(grow.input());
  const ValueRange range =
      options.range.value_or(ValueRange{value - options.tolerance, value + options.tolerance});
  if (std::isnan(value) || value < range.low || value > range.high)
    throw Error("The clicked voxel is not in the range of values, so nothing can grow from it.");
  grow.set("seed", seedAt(position, state));
  grow.set("min", Intensity{range.low});
  grow.set("max", Intensity{range.high});
  const Histogram counts = labelCounts({host.engine(), progress}, state);
  if (counts[options.label] == 0) return {grow};
  return viaTemporaryLabel(grow, options.label, counts, state);
}

bool isClipped(const glm::dvec3& point, const gl::Clipping& clipping, const Grid& grid) {
  const glm::dvec3 shares = (grid.index(point) + 0.5) / toVector(grid.size);
  return glm::clamp(shares, clipping.cropLow, clipping.cropHigh) != shares ||
         (clipping.plane && glm::dot(point - clipping.plane->point, clipping.plane->normal) > 0);
}

/// Picks a click's point: on the slice, or in 3D at the first visible label along the view ray.
std::optional<glm::dvec3> clickedPoint(const Pointer& pointer, const gl::Appearance& appearance,
                                       DocumentHost& host, Progress& progress) {
  const glm::dvec3 inPlane = pointer.position();
  if (pointer.view.isSlice) return inPlane;
  const Grid& grid = host.state().grid;
  const glm::dvec3 ray = pointer.view.viewRayTo(inPlane);
  const double outside = glm::length(grid.extent()) + glm::distance(inPlane, grid.centre());
  const auto isVisible = [&](Level label, const glm::dvec3& point) {
    if (isClipped(point, appearance.clipping, grid)) return false;
    const auto labelAppearance = appearance.labelAppearances.find(label);
    return labelAppearance == appearance.labelAppearances.end() || labelAppearance->second.visible;
  };
  return pickLabelledVoxel(host.engine(), host.state(),
                           pointer.view.eye.value_or(inPlane - ray * outside), ray, isVisible,
                           progress);
}

/// Of several labels under the click, the tool takes the `active` one, or else the topmost.
Steps keepOrRemoveSteps(bool keep, Level active, const std::optional<glm::dvec3>& position,
                        DocumentHost& host, Progress& progress) {
  const State& state = host.state();
  const auto probe = position ? probeAt(host.engine(), state, *position, progress) : std::nullopt;
  if (!position || !probe || probe->label == 0)
    throw Error("There is no label under that click. Click on a labelled voxel.");
  const Level label = std::ranges::count(probe->labels, active) > 0 ? active : probe->label;
  requireUnlocked(label, state.labelStyles);
  Step grow(operationWith(Editor::SeedClick));
  grow.set("seed", seedAt(*position, state));
  grow.set("within", argumentFor({label}, ParameterType::Labels, state.labelStyles));
  grow.set("label", argumentFor({label}, ParameterType::Label, state.labelStyles));
  if (keep) return {grow};
  Steps steps = viaTemporaryLabel(grow, 0, labelCounts({host.engine(), progress}, state), state);
  if (state.labels.layers.size() < 2) return steps;
  // The island must not take its voxels from other labels that share them.
  steps.front().set("overwrite", std::string("share"));
  Step subtract(operationWith(Editor::Combine));
  subtract.set("op", std::string("subtract"));
  subtract.set("from", argumentFor({label, steps.front().get<Level>("label")},
                                   ParameterType::Labels, state.labelStyles));
  subtract.set("label", grow.argument("label"));
  return {steps.front(), subtract, steps.back()};
}

class ComponentTool final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    const ToolOptions& options = context().options;
    if (options.tool == ToolKind::Grow && pointer.view.isSlice) {
      context().session.keep(
          [grow = context().labellingStep(Editor::SeedClick), options,
           position = pointer.position()](DocumentHost& host, Progress& progress) {
            return regionGrowingSteps(grow, options, position, host, progress);
          },
          tr("Grow"));
      return true;
    }
    const bool keep = options.tool == ToolKind::KeepComponent;
    if (!keep && options.tool != ToolKind::RemoveComponent) return false;
    context().session.keep(
        [keep, pointer, active = options.label, appearance = context().scene.appearance()](
            DocumentHost& host, Progress& progress) {
          return keepOrRemoveSteps(keep, active, clickedPoint(pointer, appearance, host, progress),
                                   host, progress);
        },
        keep ? tr("Keep an island") : tr("Remove an island"));
    return true;
  }
};

}  // namespace

std::unique_ptr<Tool> makeComponentTool(const ToolContext& context) {
  return std::make_unique<ComponentTool>(context);
}

}  // namespace vxs::ui
