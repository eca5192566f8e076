#include "ui/widgets/plot.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

QString withUnit(double value, const QString& unit) {
  return (shortNumber(value, 4) + " " + unit).trimmed();
}

ValueRange widened(const ValueRange& range) {
  return range.width() > 0 ? range : ValueRange{range.low - 0.5, range.high + 0.5};
}

bool hasNan(const QPointF& point) { return std::isnan(point.x() + point.y()); }

}  // namespace

Plot::Plot() {
  setMinimumHeight(5 * fontMetrics().height());
  setMouseTracking(true);
}

void Plot::setUnits(const QString& x, const QString& y) {
  xUnit_ = x;
  yUnit_ = y;
  update();
}

void Plot::setCurve(const QPolygonF& points) {
  const QRectF bounds = points.boundingRect();
  points_ = points;
  xRange_ = widened({bounds.left(), bounds.right()});
  yRange_ = widened({bounds.top(), bounds.bottom()});
  bars_ = dots_ = logarithmic_ = false;
  hovered_ = highlighted_ = -1;
  update();
}

void Plot::setDots(const QPolygonF& points) {
  QPolygonF defined = points;
  defined.removeIf(hasNan);
  const qsizetype kept = dots_ && points.size() == points_.size() ? highlighted_ : -1;
  setCurve(defined);
  highlighted_ = kept;
  points_ = points;
  dots_ = true;
}

void Plot::highlight(qsizetype index) {
  highlighted_ = index;
  update();
}

void Plot::setBars(const ValueRange& range, const std::vector<double>& counts, bool logarithmic) {
  QPolygonF tops;
  const double width = range.width() / static_cast<double>(counts.size());
  for (const double count : counts)
    tops << QPointF(range.low + (static_cast<double>(tops.size()) + 0.5) * width, count);
  setCurve(tops);
  xRange_ = widened(range);
  yRange_ = {0, std::max(tops.boundingRect().bottom(), 1.0)};
  bars_ = true;
  logarithmic_ = logarithmic;
}

QRectF Plot::area() const {
  const int text = fontMetrics().height() + 2;
  return QRectF(rect()).adjusted(5, logarithmic_ ? 4 : text + 2, -5, -text);
}

double Plot::pixelOf(double x) const {
  return area().left() + (x - xRange_.low) / xRange_.width() * area().width();
}

double Plot::valueAt(double pixel) const {
  return xRange_.low +
         std::clamp((pixel - area().left()) / area().width(), 0.0, 1.0) * xRange_.width();
}

QPointF Plot::placeOf(const QPointF& point) const {
  const double share = logarithmic_ ? std::log1p(point.y()) / std::log1p(yRange_.high)
                                    : (point.y() - yRange_.low) / yRange_.width();
  return {pixelOf(point.x()), area().bottom() - share * area().height()};
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (points_.isEmpty()) return;
  QPolygonF line;
  for (const QPointF& point : points_) line << placeOf(point);
  painter.setRenderHint(QPainter::Antialiasing, !bars_);
  const QColor ink = logarithmic_ ? QColor(0x78, 0x7E, 0x88) : QColor(0x5C, 0xB8, 0xD8);
  if (bars_) {
    const double half = area().width() / static_cast<double>(line.size()) / 2;
    const double gap = half > 2 ? 1 : 0;
    for (const QPointF& top : line) {
      painter.fillRect(
          QRectF(top - QPointF(half, 0), QPointF(top.x() + half - gap, area().bottom())), ink);
    }
  } else {
    painter.setPen(QPen(ink, 1.5));
    dots_ ? paintDots(painter, line) : painter.drawPolyline(line);
  }

  const QRectF below(area().bottomLeft(), QPointF(area().right(), height()));
  painter.setPen(palette().color(QPalette::PlaceholderText));
  if (!logarithmic_) {
    painter.drawText(
        QRectF(QPointF(area().left(), 1), area().topRight()), Qt::AlignLeft | Qt::AlignTop,
        tr("%1 to %2").arg(shortNumber(yRange_.low, 4), withUnit(yRange_.high, yUnit_)));
  }
  if (hovered_ >= 0) {
    const QPointF& point = points_[hovered_];
    painter.setPen(palette().color(QPalette::Text));
    painter.drawEllipse(line[hovered_], 2.5, 2.5);
    painter.drawText(below, Qt::AlignCenter,
                     withUnit(point.x(), xUnit_) + ":  " + withUnit(point.y(), yUnit_));
    return;
  }
  if (const QString low = shortNumber(xRange_.low, 4);
      fontMetrics().horizontalAdvance(low + "  " + withUnit(xRange_.high, xUnit_)) <= below.width())
    painter.drawText(below, Qt::AlignLeft | Qt::AlignVCenter, low);
  painter.drawText(below, Qt::AlignRight | Qt::AlignVCenter, withUnit(xRange_.high, xUnit_));
}

void Plot::paintDots(QPainter& painter, QPolygonF places) const {
  constexpr qsizetype kMany = 3000;
  const QPointF chosen = places.value(highlighted_, {NAN, NAN});
  places.removeIf(hasNan);
  painter.setRenderHint(QPainter::Antialiasing, places.size() < kMany);
  painter.setPen(places.size() < kMany ? QPen(painter.pen().color(), 4, Qt::SolidLine, Qt::RoundCap)
                                       : QPen(painter.pen().color(), 0));
  painter.drawPoints(places);
  painter.setPen(QPen(QColor(0xFF, 0xB0, 0x40), 2));
  if (!hasNan(chosen)) painter.drawEllipse(chosen, 4, 4);
}

qsizetype Plot::pointNearest(const QPointF& pixel) const {
  const auto distanceOf = [&](const QPointF& point) {
    const QPointF offset = placeOf(point) - pixel;
    return hasNan(point) ? HUGE_VAL : std::hypot(offset.x(), dots_ ? offset.y() : 0);
  };
  const auto nearest = std::ranges::min_element(points_, {}, distanceOf);
  return points_.isEmpty() || hasNan(*nearest) ? -1 : nearest - points_.begin();
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  hovered_ = pointNearest(event->position());
  update();
}

void Plot::mousePressEvent(QMouseEvent* event) {
  if (const qsizetype index = pointNearest(event->position()); dots_ && index >= 0)
    Q_EMIT dotClicked(index);
}

void Plot::leaveEvent(QEvent* /*event*/) {
  hovered_ = -1;
  update();
}

RangePlot::RangePlot() {
  setCursor(Qt::SizeHorCursor);
  setFixedHeight(minimumHeight());
  setToolTip(tr("How many voxels have each value, on a logarithmic scale. Drag either end."));
}

void RangePlot::setSelection(const ValueRange& range) {
  selection_ = range;
  update();
}

double RangePlot::edgeOf(double value) const {
  return pixelOf(std::clamp(value, xRange().low, xRange().high));
}

void RangePlot::paintEvent(QPaintEvent* event) {
  Plot::paintEvent(event);
  if (points().isEmpty()) return;
  QPainter painter(this);
  QColor colour = palette().color(QPalette::Highlight).lighter(130);
  const QRectF chosen(QPointF(edgeOf(selection_.low), area().top()),
                      QPointF(edgeOf(selection_.high), area().bottom()));
  for (const double x : {chosen.left(), chosen.right()}) {
    painter.fillRect(QRectF(x - 1, chosen.top(), 2, chosen.height()), colour);
    painter.fillRect(QRectF(x - 3, chosen.center().y() - 8, 6, 16), colour);
  }
  colour.setAlpha(70);
  painter.fillRect(chosen, colour);
}

void RangePlot::mousePressEvent(QMouseEvent* event) {
  draggingUpper_ = event->position().x() > (edgeOf(selection_.low) + edgeOf(selection_.high)) / 2;
  mouseMoveEvent(event);
}

void RangePlot::mouseMoveEvent(QMouseEvent* event) {
  Plot::mouseMoveEvent(event);
  if (!event->buttons().testFlag(Qt::LeftButton) || points().isEmpty()) return;
  const double value = valueAt(event->position().x());
  Q_EMIT endDragged(draggingUpper_, draggingUpper_ ? std::max(value, selection_.low)
                                                   : std::min(value, selection_.high));
}

}  // namespace vxs::ui
