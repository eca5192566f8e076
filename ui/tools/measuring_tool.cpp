// Draws measurements and other markups, places new ones by a drag or by clicks, and moves their
// points.

#include "ui/tools/tool.hpp"

#include "ui/views/view.hpp"

#include <QInputDialog>
#include <QPainter>

#include "gl/marks/markup_shapes.hpp"
#include "ui/tools/marks.hpp"
#include "ui/viewmodel/measurements.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

using Kind = Markup::Kind;

class MeasuringTool final : public Tool {
 public:
  using Tool::Tool;

  bool press(const Pointer& pointer) override {
    if (!pointer.view.isSlice) return false;
    pressedAt_ = pointer.pixel;
    if (placing_) {
      follow(pointer);
      clickPlaces_ = true;
      return true;
    }
    const std::optional<Kind> kind = chosenKind();
    if ((kind || context().options.tool == ToolKind::Navigate) && grab(pointer)) return true;
    if (!kind) return false;
    const glm::dvec3 point = pointAt(pointer);
    const glm::dvec3 normal = pointer.view.towardsViewer() * context().source().direction;
    if (kind == Kind::Text) {
      askForText({*kind, {}, {point}, normal}, *pointer.view.view);
    } else if (isExtendingCurve()) {
      context().measurements.extend(context().measurements.selected(), point);
    } else {
      placing_ = Markup{*kind, {}, {point, point}, normal};
      clickPlaces_ = false;
    }
    return true;
  }

  void drag(const Pointer& pointer) override { follow(pointer); }

  void hover(const Pointer* pointer) override {
    if (pointer != nullptr && pointer->view.isSlice && placing_) follow(*pointer);
  }

  void release(const Pointer& pointer) override {
    if (const auto held = std::exchange(held_, std::nullopt))
      return context().measurements.finishMove(held->measurement);
    if (!placing_) return;
    Points& points = placing_->points;
    // The first click only starts a measurement, and the next point then follows the pointer.
    if ((!clickPlaces_ && grabs(pointer.pixel, pressedAt_)) ||
        points.back() == points[points.size() - 2])
      return;
    if (points.size() < placing_->requiredPoints()) return points.push_back(points.back());
    context().measurements.add(*placing_);
    extending_ = placing_->kind == Kind::Curve;
    placing_.reset();
  }

  bool abort() override {
    if (std::exchange(held_, std::nullopt)) return context().measurements.abortMove();
    return std::exchange(extending_, false) || std::exchange(placing_, std::nullopt).has_value();
  }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    const Measurements& measurements = context().measurements;
    const QColor chosen(0xFF, 0xE0, 0x60);
    for (int i = 0; i < std::ssize(measurements.all()); ++i) {
      draw(painter, view, measurements.all()[i], measurements.result(i),
           i == measurements.selected() ? chosen : QColor(0x70, 0xE0, 0xFF));
    }
    if (placing_)
      draw(painter, view, *placing_, toQt(captionOf(*placing_, context().source())), chosen);
  }

 private:
  struct Held {
    std::size_t measurement;
    std::size_t point;
  };

  std::optional<Kind> chosenKind() const {
    switch (context().options.tool) {
      case ToolKind::Ruler:
        return Kind::Ruler;
      case ToolKind::Angle:
        return Kind::Angle;
      case ToolKind::Statistics:
        return context().options.ball ? Kind::Ball : Kind::Disc;
      case ToolKind::Curve:
        return Kind::Curve;
      case ToolKind::Arrow:
        return Kind::Arrow;
      case ToolKind::Text:
        return Kind::Text;
      default:
        return std::nullopt;
    }
  }

  bool isExtendingCurve() const {
    const int selected = context().measurements.selected();
    return extending_ && selected >= 0 &&
           context().measurements.all().at(selected).kind == Kind::Curve;
  }

  void askForText(const Markup& text, const View& view) const {
    auto* dialog = new QInputDialog(view.window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Text"));
    dialog->setLabelText(tr("The words to write here"));
    Measurements* measurements = &context().measurements;
    QObject::connect(
        dialog, &QInputDialog::textValueSelected, measurements, [=](const QString& words) {
          if (!words.trimmed().isEmpty())
            measurements->add(
                {text.kind, words.simplified().toStdString(), text.points, text.normal});
        });
    dialog->open();
  }

  bool grab(const Pointer& pointer) {
    const std::vector<Markup>& all = context().measurements.all();
    for (std::size_t index = all.size(); index-- > 0;) {
      for (std::size_t point = 0; point < all[index].points.size(); ++point) {
        const glm::dvec3 position = context().source().position(all[index].points[point]);
        if (!pointer.view.shows(position, context().grid()) ||
            !grabs(pointer.pixel, pointer.view.pixel(position)))
          continue;
        held_ = Held{index, point};
        context().measurements.select(static_cast<int>(index));
        return true;
      }
    }
    return false;
  }

  void follow(const Pointer& pointer) {
    if (placing_) placing_->points.back() = pointAt(pointer);
    if (!held_ || held_->measurement >= context().measurements.all().size()) return;
    Markup moved = context().measurements.all()[held_->measurement];
    const glm::dvec3 shift = pointAt(pointer) - moved.points[held_->point];
    moved.points[held_->point] = pointAt(pointer);
    if (moved.isRegion() && held_->point == 0) moved.points[1] += shift;
    context().measurements.move(held_->measurement, moved.points);
  }

  void draw(QPainter& painter, const ViewGeometry& view, const Markup& measurement,
            const QString& result, const QColor& colour) const {
    gl::MarkupView shown{[&](const glm::dvec3& point) {
                           const QPointF pixel = view.pixel(point);
                           return glm::dvec2(pixel.x(), pixel.y());
                         },
                         {view.right, view.up}};
    if (view.isSlice)
      shown.slab = gl::MarkupView::slabOf(view.centre, shown.axes, context().grid(),
                                          context().scene.appearance().slabMm);
    const gl::MarkupShape shape = gl::shapeOf(measurement, context().source(), shown);
    const auto polygonOf = [](const gl::MarkupShape::Line& line) {
      QPolygonF polygon;
      for (const glm::dvec2 pixel : line) polygon << QPointF(pixel.x, pixel.y);
      return polygon;
    };
    painter.setOpacity(0.4);
    for (const auto& line : shape.faintLines) drawLine(painter, polygonOf(line), colour);
    painter.setOpacity(1);
    for (const auto& line : shape.lines) drawLine(painter, polygonOf(line), colour);
    // An arrow's tip has no handle, which would hide its head.
    const QPolygonF handles = polygonOf(shape.handles);
    for (const QPointF& handle :
         measurement.kind == Kind::Arrow ? handles.mid(0, 1) : handles.mid(0))
      drawHandle(painter, handle, colour);
    if (shape.captionAt && !result.isEmpty())
      drawCaption(painter, {shape.captionAt->x, shape.captionAt->y}, result, colour);
  }

  std::optional<Markup> placing_;  ///< The measurement being drawn, which follows the pointer.
  std::optional<Held> held_;
  QPointF pressedAt_;
  bool clickPlaces_ = false;
  bool extending_ = false;  ///< Whether a click adds a point to the selected curve.
};

}  // namespace

std::unique_ptr<Tool> makeMeasuringTool(const ToolContext& context) {
  return std::make_unique<MeasuringTool>(context);
}

}  // namespace vxs::ui
