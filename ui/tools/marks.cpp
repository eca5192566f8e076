#include "ui/tools/marks.hpp"

#include <QPainter>
#include <numbers>

namespace vxs::ui {
namespace {

constexpr QColor kEdge(0, 0, 0, 170);

}  // namespace

void drawLine(QPainter& painter, const QPolygonF& line, const QColor& colour) {
  painter.setPen(QPen(kEdge, 3));
  painter.drawPolyline(line);
  painter.setPen(QPen(colour, 1.4));
  painter.drawPolyline(line);
}

void drawHandle(QPainter& painter, const QPointF& pixel, const QColor& colour) {
  painter.setPen(QPen(kEdge, 1.2));
  painter.setBrush(colour);
  painter.drawEllipse(pixel, 4, 4);
}

void drawCaption(QPainter& painter, const QPointF& beside, const QString& text,
                 const QColor& colour) {
  QRectF frame(beside + QPointF(8, 6),
               QSizeF(painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(8, 2)));
  if (!painter.window().contains(beside.toPoint())) return;
  frame.moveRight(std::min<double>(frame.right(), painter.window().right()));
  frame.moveBottom(std::min<double>(frame.bottom(), painter.window().bottom()));
  painter.fillRect(frame, kEdge);
  painter.setPen(colour);
  painter.drawText(frame, Qt::AlignCenter, text);
}

QPolygonF circleOf(const QPointF& centre, double radius) {
  constexpr int kSides = 72;
  QPolygonF circle;
  for (int corner = 0; corner <= kSides; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / kSides;
    circle << centre + radius * QPointF(std::cos(angle), std::sin(angle));
  }
  return circle;
}

bool grabs(const QPointF& pointer, const QPointF& handle) {
  constexpr double kGrabRadius = 8;
  return QLineF(pointer, handle).length() <= kGrabRadius;
}

}  // namespace vxs::ui
