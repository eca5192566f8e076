#include "ui/panels/display/transfer_editor.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/panels/display/colour_choice.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

constexpr double kPointRadius = 5;

}  // namespace

TransferEditor::TransferEditor() {
  setObjectName("transfer-editor");
  setAccessibleName(tr("Transfer function"));
  setToolTip(
      tr("Drag a point to move it, or drag elsewhere to shift all points.\nDouble click to add a "
         "point or to choose its colour.\nRight click a point to remove it."));
  setFocusPolicy(Qt::ClickFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setFixedHeight(7 * fontMetrics().height());
}

void TransferEditor::present(const gl::TransferFunction& function, const IntensitySummary& values) {
  if (function == function_ && values.histogram == values_.histogram) return;
  if (function.points.size() != function_.points.size()) selected_ = kNone;
  function_ = function;
  values_ = values;
  if (!dragged_) fitAxis();
  update();
}

// The y axis is the square root of opacity, as a few percent already change the picture visibly.
QPointF TransferEditor::placeOf(const gl::TransferFunction::Point& point) const {
  return {plot().left() + plot().width() * (point.value - axis_.low) / axis_.width(),
          plot().bottom() - plot().height() * std::sqrt(point.opacity)};
}

double TransferEditor::opacityAt(double y) const {
  return std::pow(std::clamp((plot().bottom() - y) / plot().height(), 0.0, 1.0), 2);
}

double TransferEditor::valueAt(double x) const {
  return axis_.low + axis_.width() * (x - plot().left()) / plot().width();
}

QRectF TransferEditor::plot() const {
  return QRectF(rect()).adjusted(kPointRadius + 1, kPointRadius + 1, -kPointRadius - 1,
                                 -kPointRadius - fontMetrics().height());
}

void TransferEditor::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(plot(), palette().base());
  if (function_.points.empty()) return;
  paintHistogram(painter);
  painter.setRenderHint(QPainter::Antialiasing);
  paintFunction(painter);
  paintCaptions(painter);
}

void TransferEditor::mousePressEvent(QMouseEvent* event) {
  selected_ = pointNear(event->position());
  if (event->button() == Qt::LeftButton) dragged_ = event->position();
  if (event->button() == Qt::RightButton) removeSelected();
  update();
}

void TransferEditor::mouseMoveEvent(QMouseEvent* event) {
  if (!dragged_ || function_.points.empty()) return;
  const double shift = valueAt(event->position().x()) - valueAt(dragged_->x());
  dragged_ = event->position();
  if (selected_ != kNone) return moveSelected(event->position());
  function_ =
      function_.stretchedTo({function_.range().low + shift, function_.range().high + shift});
  update();
  Q_EMIT edited(function_);
}

void TransferEditor::mouseReleaseEvent(QMouseEvent* /*event*/) {
  dragged_.reset();
  if (!function_.points.empty()) fitAxis();
  update();
}

void TransferEditor::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || function_.points.empty()) return mousePressEvent(event);
  selected_ = pointNear(event->position());
  if (selected_ != kNone) return askForColour();
  auto added = function_.at(valueAt(event->position().x()));
  added.opacity = opacityAt(event->position().y());
  auto& points = function_.points;
  const auto next =
      std::ranges::lower_bound(points, added.value, {}, &gl::TransferFunction::Point::value);
  if (next != points.end() && next->value == added.value) return;
  selected_ = static_cast<int>(next - points.begin());
  points.insert(next, added);
  update();
  Q_EMIT edited(function_);
}

void TransferEditor::keyPressEvent(QKeyEvent* event) {
  static const QHash<int, QPointF> nudges{{Qt::Key_Left, {-1, 0}},
                                          {Qt::Key_Right, {1, 0}},
                                          {Qt::Key_Up, {0, -1}},
                                          {Qt::Key_Down, {0, 1}}};
  if (selected_ != kNone && event->key() == Qt::Key_Delete) return removeSelected();
  if (selected_ == kNone || !nudges.contains(event->key())) return QWidget::keyPressEvent(event);
  moveSelected(placeOf(function_.points.at(selected_)) + nudges[event->key()]);
}

int TransferEditor::pointNear(const QPointF& place) const {
  int nearest = kNone;
  double least = 2 * kPointRadius;
  for (int index = 0; index < std::ssize(function_.points); ++index) {
    if (const double away = QLineF(place, placeOf(function_.points[index])).length();
        away < least) {
      least = away;
      nearest = index;
    }
  }
  return nearest;
}

void TransferEditor::fitAxis() {
  axis_ = {std::min(values_.typical.low, function_.range().low),
           std::max(values_.typical.high, function_.range().high)};
  axis_.high += axis_.width() / 20;  // leaves room to drag the last point further right
}

void TransferEditor::moveSelected(const QPointF& place) {
  auto& points = function_.points;
  double value = std::clamp(valueAt(place.x()), axis_.low, axis_.high);
  const auto index = static_cast<std::size_t>(selected_);
  // A point stops short of its neighbours. With no room between them, it only moves vertically.
  const double gap = axis_.width() / 2000;
  if (index + 1 < points.size())
    value = std::min(value, std::max(points[index + 1].value - gap, points[index].value));
  if (index > 0)
    value = std::max(value, std::min(points[index - 1].value + gap, points[index].value));
  points[index].value = value;
  points[index].opacity = opacityAt(place.y());
  update();
  Q_EMIT edited(function_);
}

void TransferEditor::removeSelected() {
  if (selected_ == kNone || function_.points.size() <= 2) return;
  function_.points.erase(function_.points.begin() + std::exchange(selected_, kNone));
  update();
  Q_EMIT edited(function_);
}

void TransferEditor::askForColour() {
  askForColourLive(this, function_.points.at(selected_).colour,
                   [this, index = static_cast<std::size_t>(selected_)](const glm::dvec3& colour) {
                     if (index >= function_.points.size()) return;
                     function_.points[index].colour = colour;
                     update();
                     Q_EMIT edited(function_);
                   });
}

void TransferEditor::paintHistogram(QPainter& painter) const {
  if (!values_.histogram) return;
  // Each column shows its largest count, not the sum, so that spanning more bins adds no height.
  const auto& counts = *values_.histogram;
  const auto levelAt = [&](double x) {
    return std::floor((valueAt(x) - values_.range.low) / values_.step + 0.5);
  };
  const double tallest = std::log1p(static_cast<double>(std::ranges::max(counts)));
  const QRectF area = plot();
  for (int column = 0; column < static_cast<int>(area.width()); ++column) {
    const double x = area.left() + column;
    const double first = std::max(levelAt(x), 0.0);
    const double last = std::min(levelAt(x + 1), static_cast<double>(counts.size() - 1));
    if (first > last) continue;
    const auto count = *std::max_element(counts.begin() + std::lround(first),
                                         counts.begin() + std::lround(last) + 1);
    const double bar = area.height() * std::log1p(static_cast<double>(count)) / tallest;
    painter.fillRect(QRectF(x, area.bottom() - bar, 1, bar), palette().button());
  }
}

void TransferEditor::paintFunction(QPainter& painter) const {
  const QRectF area = plot();
  QPolygonF curve;
  for (int column = 0; column <= static_cast<int>(area.width()); ++column)
    curve.push_back(placeOf(function_.at(valueAt(area.left() + column))));
  QLinearGradient colours(area.topLeft(), area.topRight());
  for (const auto& point : function_.points)
    colours.setColorAt(std::clamp((point.value - axis_.low) / axis_.width(), 0.0, 1.0),
                       toQt(point.colour, 0.7F));
  painter.setPen(Qt::NoPen);
  painter.setBrush(colours);
  painter.drawPolygon(QPolygonF(curve) << area.bottomRight() << area.bottomLeft());
  painter.setPen(palette().text().color());
  painter.drawPolyline(curve);
  for (int index = 0; index < std::ssize(function_.points); ++index) {
    painter.setPen(index == selected_ ? QPen(palette().highlight(), 2.5) : QPen(Qt::black, 1));
    painter.setBrush(toQt(function_.points[index].colour));
    painter.drawEllipse(placeOf(function_.points[index]), kPointRadius, kPointRadius);
  }
}

void TransferEditor::paintCaptions(QPainter& painter) const {
  const int decimals =
      std::clamp(2 - static_cast<int>(std::floor(std::log10(axis_.width()))), 0, 9);
  const auto number = [&](double value) { return QString::number(value, 'f', decimals); };
  painter.setPen(palette().placeholderText().color());
  painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom, number(axis_.low));
  painter.drawText(rect(), Qt::AlignRight | Qt::AlignBottom, number(axis_.high));
  if (selected_ == kNone) return;
  const auto& point = function_.points.at(selected_);
  painter.setPen(palette().text().color());
  painter.drawText(rect(), Qt::AlignHCenter | Qt::AlignBottom,
                   tr("%1 %2, %3% opaque")
                       .arg(number(point.value), toQt(values_.info.unit),
                            QString::number(100 * point.opacity, 'f', 1)));
}

}  // namespace vxs::ui
