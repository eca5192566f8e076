#pragma once

#include "gl/draw/gradient_histogram.hpp"

#include <QImage>
#include <QWidget>

namespace vxs::ui {

/// Edits the regions of a transfer function over the 2D histogram of value and gradient magnitude.
/// Dragging draws a region, or moves one or its edges. A double click picks a region's colour, and
/// a right click or Delete removes it.
class GradientEditor : public QWidget {
  Q_OBJECT

 public:
  GradientEditor();

  void present(const gl::TransferFunction& function);
  /// The histogram also gives the axes, so nothing can be edited without one.
  void setHistogram(gl::GradientHistogram histogram);
  bool hasHistogram() const { return !histogram_.counts.empty(); }
  QPointF placeOf(double value, double gradient) const;

  /// The selected region; nothing if there is none.
  std::optional<gl::TransferFunction::Region> selected() const;
  void setSelectedOpacity(double opacity);

 Q_SIGNALS:
  void edited(const vxs::gl::TransferFunction& function);
  void selectionChanged();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Drag {
    QPointF start;
    QRectF frame;    ///< The region's frame when the drag started.
    Qt::Edges held;  ///< The edges that follow the pointer.
  };

  QRectF plot() const;
  QRectF frameOf(const gl::TransferFunction::Region& region) const;
  void setFrame(gl::TransferFunction::Region& region, const QRectF& frame) const;
  void select(std::optional<std::size_t> index);
  void removeSelected();
  void publish();

  gl::TransferFunction function_;
  gl::GradientHistogram histogram_;
  QImage shades_;
  std::optional<std::size_t> selected_;
  std::optional<Drag> drag_;
};

}  // namespace vxs::ui
