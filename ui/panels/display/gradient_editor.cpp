#include "ui/panels/display/gradient_editor.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/panels/display/colour_choice.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

/// The distance in pixels within which an edge is grabbed, and a region's least width and height.
constexpr double kGrip = 4;
/// A region that touches the top of the plot takes gradients up to this multiple of the axis's end.
constexpr double kBeyondAxis = 1e6;

Qt::Edges edgesNear(const QRectF& frame, const QPointF& place) {
  Qt::Edges edges;
  if (std::abs(place.x() - frame.right()) <= kGrip) {
    edges |= Qt::RightEdge;
  } else if (std::abs(place.x() - frame.left()) <= kGrip) {
    edges |= Qt::LeftEdge;
  }
  if (std::abs(place.y() - frame.top()) <= kGrip) {
    edges |= Qt::TopEdge;
  } else if (std::abs(place.y() - frame.bottom()) <= kGrip) {
    edges |= Qt::BottomEdge;
  }
  return edges != Qt::Edges() ? edges : Qt::LeftEdge | Qt::RightEdge | Qt::TopEdge | Qt::BottomEdge;
}

}  // namespace

GradientEditor::GradientEditor() {
  setObjectName("gradient-editor");
  setAccessibleName(tr("Regions of value and gradient"));
  setToolTip(
      tr("Materials lie along the bottom, and the boundaries between them form arches.\n"
         "Drag to draw a region, or to move it or its edges.\nDouble click a region to "
         "choose its colour, and right click to remove it."));
  setFocusPolicy(Qt::ClickFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setFixedHeight(8 * fontMetrics().height());
}

void GradientEditor::present(const gl::TransferFunction& function) {
  if (function == function_) return;
  if (function.regions.size() != function_.regions.size()) selected_.reset();
  function_ = function;
  update();
}

void GradientEditor::setHistogram(gl::GradientHistogram histogram) {
  constexpr glm::ivec2 kBins = gl::GradientHistogram::kBins;
  histogram_ = std::move(histogram);
  shades_ = QImage(kBins.x, kBins.y, QImage::Format_ARGB32);
  const double most = std::log1p(std::max(std::ranges::max(histogram_.counts), 1U));
  QColor shade = palette().text().color();
  for (int i = 0; const std::uint32_t count : histogram_.counts) {
    shade.setAlphaF(static_cast<float>(std::log1p(count) / most));
    shades_.setPixelColor(i % kBins.x, kBins.y - 1 - i / kBins.x, shade);
    ++i;
  }
  update();
}

QPointF GradientEditor::placeOf(double value, double gradient) const {
  return {
      plot().left() + plot().width() * (value - histogram_.values.low) / histogram_.values.width(),
      plot().bottom() -
          plot().height() * std::sqrt(std::min(gradient / histogram_.mostGradient, 1.0))};
}

std::optional<gl::TransferFunction::Region> GradientEditor::selected() const {
  return selected_ ? std::optional(function_.regions.at(*selected_)) : std::nullopt;
}

void GradientEditor::setSelectedOpacity(double opacity) {
  if (!selected_) return;
  function_.regions.at(*selected_).opacity = std::clamp(opacity, 0.0, 1.0);
  publish();
}

void GradientEditor::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(plot(), palette().base());
  if (!hasHistogram()) return;
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(plot(), shades_);
  for (std::size_t i = 0; const auto& region : function_.regions) {
    painter.setPen(selected_ == i++ ? QPen(palette().highlight(), 2) : QPen(palette().text(), 1));
    painter.setBrush(
        region.opacity > 0
            ? QBrush(toQt(region.colour, static_cast<float>(0.2 + 0.4 * std::sqrt(region.opacity))))
            : QBrush(palette().text().color(), Qt::BDiagPattern));
    painter.drawRect(frameOf(region).intersected(plot()));
  }
  painter.setPen(palette().placeholderText().color());
  painter.drawText(plot().adjusted(3, 0, -3, 0), Qt::AlignRight | Qt::AlignTop,
                   tr("Gradient up to %1 per mm").arg(shortNumber(histogram_.mostGradient, 3)));
}

void GradientEditor::mousePressEvent(QMouseEvent* event) {
  if (!hasHistogram()) return;
  const QPointF place = event->position();
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < function_.regions.size(); ++i) {
    if (frameOf(function_.regions[i]).adjusted(-kGrip, -kGrip, kGrip, kGrip).contains(place))
      found = i;
  }
  select(found);
  if (event->button() == Qt::RightButton) return removeSelected();
  const QRectF frame = found ? frameOf(function_.regions[*found]) : QRectF(place, place);
  drag_ = Drag{place, frame, found ? edgesNear(frame, place) : Qt::RightEdge | Qt::BottomEdge};
}

void GradientEditor::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) return;
  const QPointF shift = event->position() - drag_->start;
  const auto along = [&](Qt::Edge edge, double pixels) {
    return drag_->held.testFlag(edge) ? pixels : 0;
  };
  const QRectF frame =
      drag_->frame
          .adjusted(along(Qt::LeftEdge, shift.x()), along(Qt::TopEdge, shift.y()),
                    along(Qt::RightEdge, shift.x()), along(Qt::BottomEdge, shift.y()))
          .normalized();
  const QRectF inside = frame.intersected(plot());
  if (std::min(inside.width(), inside.height()) < kGrip) return;
  if (!selected_) {
    if (function_.regions.size() == gl::TransferFunction::kMaxRegions) return;
    constexpr glm::dvec3 kFirstColour(0.35, 0.7, 0.95);
    function_.regions.push_back({{}, {}, kFirstColour, 0.5});
  }
  const std::size_t index = selected_.value_or(function_.regions.size() - 1);
  setFrame(function_.regions.at(index), frame);
  publish();
  select(index);
}

void GradientEditor::mouseReleaseEvent(QMouseEvent* /*event*/) { drag_.reset(); }

void GradientEditor::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !selected_) return mousePressEvent(event);
  askForColourLive(this, function_.regions.at(*selected_).colour,
                   [this, index = *selected_](const glm::dvec3& colour) {
                     if (index >= function_.regions.size()) return;
                     function_.regions[index].colour = colour;
                     publish();
                   });
}

void GradientEditor::keyPressEvent(QKeyEvent* event) {
  selected_ && event->key() == Qt::Key_Delete ? removeSelected() : QWidget::keyPressEvent(event);
}

// The margins match those of the `TransferEditor` above it, so that the two share a value axis.
QRectF GradientEditor::plot() const { return QRectF(rect()).adjusted(6, 1, -6, -2); }

QRectF GradientEditor::frameOf(const gl::TransferFunction::Region& region) const {
  return {placeOf(region.values.low, region.gradients.high),
          placeOf(region.values.high, region.gradients.low)};
}

void GradientEditor::setFrame(gl::TransferFunction::Region& region, const QRectF& frame) const {
  const auto valueAt = [&](double x) {
    return histogram_.values.low + histogram_.values.width() * (x - plot().left()) / plot().width();
  };
  const auto gradientAt = [&](double y) {
    const double height = std::max((plot().bottom() - y) / plot().height(), 0.0);
    return histogram_.mostGradient * (height > 0.999 ? kBeyondAxis : height * height);
  };
  region.values = {valueAt(frame.left()), valueAt(frame.right())};
  region.gradients = {gradientAt(frame.bottom()), gradientAt(frame.top())};
}

void GradientEditor::select(std::optional<std::size_t> index) {
  if (std::exchange(selected_, index) == index) return;
  update();
  Q_EMIT selectionChanged();
}

void GradientEditor::removeSelected() {
  if (!selected_) return;
  const auto index = static_cast<std::ptrdiff_t>(*selected_);
  select(std::nullopt);
  function_.regions.erase(function_.regions.begin() + index);
  publish();
}

void GradientEditor::publish() {
  update();
  Q_EMIT edited(function_);
}

}  // namespace vxs::ui
