#pragma once

#include <QPolygonF>

class QColor;
class QPainter;

// Drawing helpers for the tools. Lines and handles have a dark edge, to show on any image.
namespace vxs::ui {

void drawLine(QPainter& painter, const QPolygonF& line, const QColor& colour);
void drawHandle(QPainter& painter, const QPointF& pixel, const QColor& colour);
void drawCaption(QPainter& painter, const QPointF& beside, const QString& text,
                 const QColor& colour);
QPolygonF circleOf(const QPointF& centre, double radius);
bool grabs(const QPointF& pointer, const QPointF& handle);

}  // namespace vxs::ui
