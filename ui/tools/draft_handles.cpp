// The tool for the step being edited: it sets point parameters by a click, and drags the handles of
// a region or a crop box.

#include "ui/tools/tool.hpp"

#include <QPainter>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "ui/tools/marks.hpp"
#include "ui/tools/region_shape.hpp"
#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {
namespace {

/// A drag handle in the middle of a face, or in the centre if `side` is 0.
struct Handle {
  int axis = 0;
  int side = 0;

  glm::dvec3 on(const RegionShape& region) const {
    return region.centre + region.axes[axis] * (side * region.halfSides[axis]);
  }
};

/// Returns the handles that can be dragged in a view, omitting axes that point at the viewer.
std::vector<Handle> handlesIn(const ViewGeometry& view, const RegionShape& region) {
  std::vector<Handle> handles;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(glm::dot(region.axes[axis], view.towardsViewer())) > 0.9) continue;
    for (const int side : {-1, 1}) handles.push_back({axis, side});
  }
  handles.emplace_back();
  return handles;
}

class DraftHandles final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    if (const auto region = editedRegion()) {
      for (const Handle& handle : handlesIn(pointer.view, *region)) {
        if (!grabs(pointer.pixel, pointer.view.pixel(handle.on(*region)))) continue;
        dragStart_ = DragStart{*region, handle, pointer.pixel};
        return true;
      }
    }
    if (context().draft.picking().empty() || !pointer.view.isSlice) return false;
    drag(pointer);
    return true;
  }

  void drag(const Pointer& pointer) override {
    StepDraft& draft = context().draft;
    if (!draft.isOpen()) return;
    Step step = draft.step();
    if (dragStart_) {
      step = dragged(*dragStart_, pointer).appliedTo(step, context().source());
    } else if (!draft.picking().empty()) {
      step.set(draft.picking(), glm::round(context().source().index(pointer.position())) + 0.0);
    }
    if (step != draft.step()) draft.update(step);
  }

  void release(const Pointer& /*pointer*/) override { dragStart_.reset(); }

  bool abort() override { return std::exchange(dragStart_, std::nullopt).has_value(); }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    if (!context().draft.isOpen()) return;
    const QColor colour(0xFF, 0xE0, 0x60);
    if (const auto region = editedRegion()) {
      for (const Points& wire : region->wireframe()) {
        QPolygonF line;
        for (const glm::dvec3& point : wire) line << view.pixel(point);
        drawLine(painter, line, colour);
      }
      for (const Handle& handle : handlesIn(view, *region))
        drawHandle(painter, view.pixel(handle.on(*region)), handle.side == 0 ? Qt::white : colour);
    }
    const Step& step = context().draft.step();
    for (const Parameter& parameter : step.operation().parameters) {
      const auto seed = step.find<glm::dvec3>(parameter.name);
      if (parameter.type != ParameterType::Seed || !seed) continue;
      const glm::dvec3 position = context().source().position(*seed);
      if (view.shows(position, context().grid())) drawHandle(painter, view.pixel(position), colour);
    }
  }

 private:
  /// The state at the start of a drag. Each move is applied to it, so rounding does not accumulate.
  struct DragStart {
    RegionShape region;
    Handle handle;
    QPointF from;
  };

  static RegionShape dragged(const DragStart& dragStart, const Pointer& pointer) {
    auto [region, handle, from] = dragStart;
    const ViewGeometry& view = pointer.view;
    const double height = view.heightOf(handle.on(region));
    const glm::dvec3 shift = view.position(pointer.pixel, height) - view.position(from, height);
    if (handle.side == 0) {
      region.centre += shift;
      return region;
    }
    const glm::dvec3 outwards = region.axes[handle.axis] * static_cast<double>(handle.side);
    const double hidden = glm::dot(outwards, view.towardsViewer());
    region.stretch(
        handle.axis, handle.side,
        region.halfSides[handle.axis] + glm::dot(shift, outwards) / (1 - hidden * hidden));
    return region;
  }

  std::optional<RegionShape> editedRegion() const {
    const StepDraft& draft = context().draft;
    if (!draft.isOpen() ||
        (draft.step().operation().editor != Editor::RegionHandles && !isCropBox(draft.step())))
      return std::nullopt;
    return RegionShape(draft.step(), context().grid(), context().source());
  }

  std::optional<DragStart> dragStart_;
};

}  // namespace

std::unique_ptr<Tool> makeDraftHandles(const ToolContext& context) {
  return std::make_unique<DraftHandles>(context);
}

}  // namespace vxs::ui
