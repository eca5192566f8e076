// The brush and the eraser: a drag in a slice is one `paint` step.

#include "ui/tools/tool.hpp"

#include <QPainter>
#include <glm/geometric.hpp>

#include "ui/tools/marks.hpp"
#include "ui/viewmodel/lengths.hpp"
#include "ui/viewmodel/step_draft.hpp"
#include "volume/analysis/probes.hpp"

namespace vxs::ui {
namespace {

class Brush final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    if (!isChosen() || !pointer.view.isSlice) return false;
    const ToolOptions& options = context().options;
    Step stroke = context().labellingStep(Editor::Brush);
    stroke.set("radius", stepLength(options.diameterMm / 2, context().grid()));
    stroke.set("erase", options.tool == ToolKind::Eraser);
    if (!options.ball)
      stroke.set("normal", indexDirection(pointer.view.towardsViewer(), context().source()));
    if (options.range) {
      stroke.set("min", Intensity{options.range->low});
      stroke.set("max", Intensity{options.range->high});
    }
    stroke.set("points", Points{pointAt(pointer)});
    stroke.check();
    context().draft.finishEditing();
    stroke_ = stroke;
    trail_ = {pointer.position()};
    pointer_ = pointer;
    context().session.preview(stroke_);
    return true;
  }

  void drag(const Pointer& pointer) override {
    // Skip closely spaced points, which would lengthen the step and hardly change what it paints.
    extend(pointer, std::max(context().options.diameterMm / 8, pointer.view.mmPerPixel));
  }

  void release(const Pointer& pointer) override {
    extend(pointer, pointer.view.mmPerPixel / 2);
    context().session.keep(stroke_.value());
    stroke_.reset();
  }

  void hover(const Pointer* pointer) override {
    pointer_ = pointer != nullptr ? std::optional(*pointer) : std::nullopt;
  }

  bool abort() override {
    if (!std::exchange(stroke_, std::nullopt)) return false;
    context().session.preview(std::nullopt);
    return true;
  }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    if (!isChosen() || !view.isSlice || !pointer_ || pointer_->view.view != view.view) return;
    const double width = context().options.diameterMm / view.mmPerPixel;
    const QColor colour =
        context().options.tool == ToolKind::Eraser ? QColor(Qt::white) : context().labelColour();
    // Draw the stroke as a translucent line until the preview has caught up with the pointer.
    if (stroke_ && context().session.snapshot().preview != stroke_) {
      QPolygonF path;
      for (const glm::dvec3& point : trail_) path << view.pixel(point);
      path << path.back() + QPointF(0.01, 0);  // Qt does not draw a line of zero length
      QColor faint = colour;
      faint.setAlpha(70);
      painter.setPen(QPen(faint, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
      painter.drawPolyline(path);
    }
    drawLine(painter, circleOf(pointer_->pixel, width / 2), colour);
  }

 private:
  bool isChosen() const {
    return context().options.tool == ToolKind::Brush || context().options.tool == ToolKind::Eraser;
  }

  void extend(const Pointer& pointer, double leastMm) {
    pointer_ = pointer;
    if (glm::distance(pointer.position(), trail_.back()) < leastMm) return;
    trail_.push_back(pointer.position());
    Points points = stroke_.value().get<Points>("points");
    points.push_back(pointAt(pointer));
    stroke_.value().set("points", std::move(points));
    context().session.preview(stroke_);
  }

  std::optional<Step> stroke_;
  Points trail_;  ///< The stroke's points in patient coordinates.
  std::optional<Pointer> pointer_;
};

}  // namespace

std::unique_ptr<Tool> makeBrush(const ToolContext& context) {
  return std::make_unique<Brush>(context);
}

}  // namespace vxs::ui
