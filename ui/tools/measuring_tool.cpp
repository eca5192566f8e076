// Draws measurements, places new ones by a drag or by clicks, and moves their points.

#include "ui/tools/tool.hpp"

#include <QPainter>
#include <glm/geometric.hpp>

#include "ui/tools/marks.hpp"
#include "ui/viewmodel/measurements.hpp"

namespace vxs::ui {
namespace {

using Kind = Measurement::Kind;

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
    placing_ = Measurement{*kind, {}, {point, point}, normal};
    clickPlaces_ = false;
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
    placing_.reset();
  }

  bool abort() override {
    if (std::exchange(held_, std::nullopt)) return context().measurements.abortMove();
    return std::exchange(placing_, std::nullopt).has_value();
  }

  void paint(QPainter& painter, const ViewGeometry& view) const override {
    const Measurements& measurements = context().measurements;
    const QColor chosen(0xFF, 0xE0, 0x60);
    for (int i = 0; i < std::ssize(measurements.all()); ++i) {
      draw(painter, view, measurements.all()[i], measurements.result(i),
           i == measurements.selected() ? chosen : QColor(0x70, 0xE0, 0xFF));
    }
    if (placing_) draw(painter, view, *placing_, placing_->sizeText(context().source()), chosen);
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
      default:
        return std::nullopt;
    }
  }

  bool grab(const Pointer& pointer) {
    const std::vector<Measurement>& all = context().measurements.all();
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
    Measurement moved = context().measurements.all()[held_->measurement];
    const glm::dvec3 shift = pointAt(pointer) - moved.points[held_->point];
    moved.points[held_->point] = pointAt(pointer);
    if (moved.isRegion() && held_->point == 0) moved.points[1] += shift;
    context().measurements.move(held_->measurement, moved.points);
  }

  void draw(QPainter& painter, const ViewGeometry& view, const Measurement& measurement,
            const QString& result, const QColor& colour) const {
    const Grid source = context().source();
    QPolygonF corners;
    QPolygonF handles;
    for (const glm::dvec3& point : measurement.points) {
      corners << view.pixel(source.position(point));
      if (view.shows(source.position(point), context().grid())) handles << corners.back();
    }
    if (measurement.isRegion()) {
      const double radius = radiusIn(view, measurement);
      if (radius <= 0) return;
      drawLine(painter, circleOf(corners.front(), radius / view.mmPerPixel), colour);
    } else if (handles.size() == corners.size()) {
      drawLine(painter, corners, colour);
    }
    for (const QPointF& handle : handles) drawHandle(painter, handle, colour);
    if (handles.size() == corners.size()) drawCaption(painter, corners[1], result, colour);
  }

  /// The radius of a region's cross-section in a slice, in view coordinates; 0 if there is none.
  double radiusIn(const ViewGeometry& view, const Measurement& region) const {
    const Grid source = context().source();
    const glm::dvec3 centre = source.position(region.points[0]);
    const double radius = region.drawnLength(source);
    const double height = view.heightOf(centre);
    if (!view.isSlice) return 0;
    if (region.kind == Kind::Ball)
      return std::sqrt(std::max(radius * radius - height * height, 0.0));
    const double facing = glm::dot(source.direction * region.normal, view.towardsViewer());
    return std::abs(facing) > 0.999 && view.shows(centre, context().grid()) ? radius : 0;
  }

  std::optional<Measurement> placing_;  ///< The measurement being drawn, which follows the pointer.
  std::optional<Held> held_;
  QPointF pressedAt_;
  bool clickPlaces_ = false;
};

}  // namespace

std::unique_ptr<Tool> makeMeasuringTool(const ToolContext& context) {
  return std::make_unique<MeasuringTool>(context);
}

}  // namespace vxs::ui
