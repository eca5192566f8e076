#pragma once

#include <QWidget>

#include "gl/scene/transfer_function.hpp"
#include "volume/analysis/intensity_summary.hpp"

namespace vxs::ui {

/// Edits a transfer function, drawn over the histogram. Dragging moves a point, or all points if it
/// starts elsewhere. A double click adds a point or picks a point's colour. A right click or Delete
/// removes the selected point, and the arrow keys move it.
class TransferEditor : public QWidget {
  Q_OBJECT

 public:
  TransferEditor();

  void present(const gl::TransferFunction& function, const IntensitySummary& values);
  /// The values that the plot spans.
  const ValueRange& axis() const { return axis_; }
  QPointF placeOf(const gl::TransferFunction::Point& point) const;

 Q_SIGNALS:
  void edited(const vxs::gl::TransferFunction& function);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  static constexpr int kNone = -1;

  QRectF plot() const;
  double valueAt(double x) const;
  double opacityAt(double y) const;
  int pointNear(const QPointF& place) const;
  void fitAxis();
  void moveSelected(const QPointF& place);
  void removeSelected();
  void askForColour();
  void paintHistogram(QPainter& painter) const;
  void paintFunction(QPainter& painter) const;
  void paintCaptions(QPainter& painter) const;

  gl::TransferFunction function_;
  IntensitySummary values_;
  ValueRange axis_{0, 1};
  int selected_ = kNone;
  std::optional<QPointF> dragged_;  ///< Where the mouse was last, while its button is down.
};

}  // namespace vxs::ui
