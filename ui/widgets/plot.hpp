#pragma once

#include <QPolygonF>
#include <QWidget>

#include "volume/model/values.hpp"

namespace vxs::ui {

/// Plots a curve, a histogram or dots, labelled at the ends of its axes. Hovering shows a point's
/// value.
class Plot : public QWidget {
  Q_OBJECT

 public:
  Plot();

  void setUnits(const QString& x, const QString& y);
  /// Plots a curve through `points`, which must be sorted by x.
  void setCurve(const QPolygonF& points);
  /// Plots bars of equal width across `range`. A `logarithmic` plot has no label on its y axis.
  void setBars(const ValueRange& range, const std::vector<double>& counts, bool logarithmic);
  /// Makes a scatter plot. A point with a NaN is left out, but keeps its index.
  void setDots(const QPolygonF& points);
  /// Marks the dot with this index, or none for -1.
  void highlight(qsizetype index);
  const QPolygonF& points() const { return points_; }
  QPointF placeOf(const QPointF& point) const;

 Q_SIGNALS:
  void dotClicked(qsizetype index);

 protected:
  /// Where the data are drawn.
  QRectF area() const;
  double pixelOf(double x) const;
  double valueAt(double pixel) const;
  const ValueRange& xRange() const { return xRange_; }

  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  qsizetype pointNearest(const QPointF& pixel) const;
  void paintDots(QPainter& painter, QPolygonF places) const;

  QPolygonF points_;  ///< For bars, the centre of each bar's top edge.
  ValueRange xRange_{0, 1};
  ValueRange yRange_{0, 1};
  bool bars_ = false;
  bool dots_ = false;
  qsizetype highlighted_ = -1;
  bool logarithmic_ = false;
  QString xUnit_;
  QString yUnit_;
  qsizetype hovered_ = -1;
};

/// A histogram with a range of values over it, whose ends can be dragged.
class RangePlot : public Plot {
  Q_OBJECT

 public:
  RangePlot();

  /// Highlights `range`, either end of which may be infinite.
  void setSelection(const ValueRange& range);

 Q_SIGNALS:
  void endDragged(bool upper, double value);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  double edgeOf(double value) const;

  ValueRange selection_;
  bool draggingUpper_ = false;
};

}  // namespace vxs::ui
