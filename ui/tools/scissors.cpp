// The scissors: an outline drawn freehand in any view is one `scissors` step.

#include "ui/tools/marks.hpp"
#include "ui/tools/tool.hpp"

#include <QPainter>

namespace vxs::ui {
namespace {

/// Whether an outline is more than a click or a straight drag.
bool enclosesAnything(const QPolygonF& outline) {
  constexpr double kLeastArea = 20;  // in square pixels, for one triangle of outline vertices
  for (qsizetype i = 2; i < outline.size(); ++i) {
    const QPointF a = outline[outline.size() / 2] - outline[0];
    const QPointF b = outline[i] - outline[0];
    if (std::abs(a.x() * b.y() - a.y() * b.x()) / 2 >= kLeastArea) return true;
  }
  return false;
}

class Scissors final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    if (context().options.tool != ToolKind::Scissors) return false;
    context().labellingStep(Editor::Scissors);  // throws for a locked label before drawing starts
    view_ = pointer.view;
    outline_ = QPolygonF({pointer.pixel});
    return true;
  }

  void drag(const Pointer& pointer) override {
    constexpr double kLeastPixels = 4;  // the step's time per voxel grows with each vertex
    if (QLineF(outline_.back(), pointer.pixel).length() >= kLeastPixels) outline_ << pointer.pixel;
  }

  void release(const Pointer& pointer) override {
    drag(pointer);
    const QPolygonF outline = std::exchange(outline_, {});
    if (!enclosesAnything(outline)) return;
    const ToolOptions& options = context().options;
    Points corners;
    for (const QPointF& pixel : outline) {
      const glm::dvec3 corner = view_.position(pixel);
      corners.push_back(
          stepPoint(view_.isSlice ? view_.snapToLayer(corner, context().grid()) : corner,
                    context().source()));
    }
    Step cut = context().labellingStep(Editor::Scissors);
    cut.set("outline", std::move(corners));
    cut.set("action", options.cutAction);
    if (view_.eye) cut.set("eye", stepPoint(*view_.eye, context().source()));
    if (view_.isSlice && options.cutOneSlice) cut.set("depth", std::string("slice"));
    context().session.keep(cut);
  }

  bool abort() override { return !std::exchange(outline_, {}).isEmpty(); }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    if (outline_.isEmpty() || view.view != view_.view) return;
    const QColor colour(0xFF, 0xE0, 0x60);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), 40));
    painter.drawPolygon(outline_);
    drawLine(painter, QPolygonF(outline_) << outline_.front(), colour);
  }

 private:
  ViewGeometry view_;
  QPolygonF outline_;
};

}  // namespace

std::unique_ptr<Tool> makeScissors(const ToolContext& context) {
  return std::make_unique<Scissors>(context);
}

}  // namespace vxs::ui
